"""A real Kubernetes API server, Redis and sharded Argo CD on one machine. See README.md."""
