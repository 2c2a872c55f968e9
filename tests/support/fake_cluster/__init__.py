"""A scriptable Kubernetes API server on loopback, for faults, hostile input and screens."""
from .cluster import FakeCluster
from .installation import Installation

__all__ = ["FakeCluster", "Installation"]
