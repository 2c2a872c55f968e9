"""What the end-to-end tests share: a terminal, the lab, a fake cluster and Redis servers."""
