"""Loopback ports that stay a test's own, even while its server is stopped and other tests start theirs."""
import socket


def reserve(host):
    """A socket that holds a free port and refuses connections. A server can still listen there."""
    holder = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((host, 0))
    return holder
