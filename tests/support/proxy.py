"""An HTTP CONNECT and SOCKS5 proxy that leads to one loopback port, whatever it is asked for."""
import contextlib
import select
import socket
import socketserver
import struct
import threading

SOCKS5, NO_AUTHENTICATION = b"\5", b"\0"
SOCKS_CONNECTED = b"\5\0\0\1" + bytes(6)


class Connection(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            if self.rfile.peek(1)[:1] == SOCKS5:
                self.agree_to_socks()
            else:
                self.agree_to_connect()
            with socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream:
                other = {self.connection: upstream, upstream: self.connection}
                while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[source].sendall(data)

    def agree_to_socks(self):
        """For a host name only: the client must leave the lookup to us."""
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(SOCKS5 + NO_AUTHENTICATION)
        host = self.rfile.read(self.rfile.read(5)[4]).decode()
        self.server.asked.add((f"{host}:{struct.unpack('>H', self.rfile.read(2))[0]}", None))
        self.wfile.write(SOCKS_CONNECTED)

    def agree_to_connect(self):
        request, *headers = iter(lambda: self.rfile.readline().decode().strip(), "")
        credentials = dict(line.split(": ", 1) for line in headers).get("Proxy-Authorization")
        self.server.asked.add((request.split()[1], credentials))
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")


class Proxy(socketserver.ThreadingTCPServer):
    """asked is the set of (host:port, Proxy-Authorization) so far."""
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), Connection)
        self.upstream_port, self.asked = upstream_port, set()
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
