"""The server's side of Kubernetes port-forward, in its WebSocket channel form."""
import base64
import contextlib
import hashlib
import socket
import struct
import threading

PROTOCOL = "v4.channel.k8s.io"
ACCEPT_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
BINARY, CLOSE, PING, PONG = 2, 8, 9, 10
FINAL = MASKED = 0x80
DATA, ERROR = b"\0", b"\1"


def is_requested(headers):
    return headers.get("Upgrade", "").lower() == "websocket" and "Sec-WebSocket-Key" in headers and \
        PROTOCOL in headers.get("Sec-WebSocket-Protocol", "")


class Tunnel:
    """Takes over the connection of an http.server request handler."""

    def __init__(self, handler):
        self.handler = handler
        self.sending = threading.Lock()

    def serve(self, pod, port, dial):
        """Upgrade, then carry bytes to and from the socket that dial() returns until either side ends."""
        self.upgrade()
        for channel in (DATA, ERROR):
            self.send(channel + struct.pack("<H", port))
        try:
            upstream = dial()
        except OSError as error:
            self.send(ERROR + f"error forwarding port {port} to pod {pod}: {error}".encode())
            self.close()
            return
        downstream = threading.Thread(target=self.carry_down, args=(upstream,), daemon=True)
        downstream.start()
        with contextlib.suppress(OSError):
            self.carry_up(upstream)
        with upstream, contextlib.suppress(OSError):
            upstream.shutdown(socket.SHUT_RDWR)
        downstream.join()

    def upgrade(self):
        handler = self.handler
        digest = hashlib.sha1((handler.headers["Sec-WebSocket-Key"] + ACCEPT_SUFFIX).encode()).digest()
        handler.send_response(101)
        handler.send_header("Upgrade", "websocket")
        handler.send_header("Connection", "Upgrade")
        handler.send_header("Sec-WebSocket-Protocol", PROTOCOL)
        handler.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        handler.end_headers()
        handler.close_connection = True

    def send(self, payload, opcode=BINARY):
        size = len(payload)
        length = bytes([size]) if size < 126 else struct.pack(">BH", 126, size)
        with self.sending:
            self.handler.wfile.write(bytes([FINAL | opcode]) + length + payload)

    def receive(self):
        """The next frame's opcode and payload. As with a kubelet, an unmasked frame ends the tunnel."""
        read = self.handler.rfile.read
        head = read(2)
        if len(head) < 2 or not head[1] & MASKED:
            return CLOSE, b""
        size = head[1] & ~MASKED
        if size > 125:
            size = int.from_bytes(read(2 if size == 126 else 8), "big")
        mask, payload = read(4), read(size)
        return head[0] & 0x0F, bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload))

    def close(self):
        with contextlib.suppress(OSError):
            self.send(struct.pack(">H", 1000), CLOSE)
            sever(self.handler.connection)

    def carry_up(self, upstream):
        while True:
            opcode, payload = self.receive()
            if opcode == CLOSE:
                return
            if opcode == PING:
                self.send(payload, PONG)
            elif opcode == BINARY and payload.startswith(DATA):
                upstream.sendall(payload[1:])

    def carry_down(self, upstream):
        with contextlib.suppress(OSError):
            while chunk := upstream.recv(32768):
                self.send(DATA + chunk)
        self.close()


def sever(connection):
    """End a connection that another thread may be using, which SSLSocket's own shutdown does not allow."""
    with contextlib.suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def connect(host, port):
    upstream = socket.create_connection((host, port), timeout=5)
    upstream.settimeout(None)
    upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return upstream
