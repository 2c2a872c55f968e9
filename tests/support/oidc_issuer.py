"""An OpenID Connect issuer that voids each refresh token when it is used, as Dex does."""
import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from .certificates import Authority
from .kubeconfig import embedded

CLIENT, SECRET = "kube client", "hunter2+/&"


def id_token(serial, seconds_left):
    claims = json.dumps({"exp": int(time.time() + seconds_left), "jti": serial}).encode()
    return f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.hunter2"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.asked.append(("GET", self.path))
        self.reply(200, {"issuer": self.server.url, "token_endpoint": self.server.endpoint})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        scheme, _, basic = self.headers.get("Authorization", "").partition(" ")
        login = dict(parse_qsl("id=" + base64.b64decode(basic).decode().replace(":", "&secret=")))
        self.server.asked.append(("POST", self.path, self.headers["Content-Type"], scheme, login, form))
        self.reply(*self.server.grant(form))


class Issuer(ThreadingHTTPServer):
    """Runs from the start, and adds each id-token that it hands out to accepted.

    With wants_form, it takes the client's name only from the form. before_answer is called when a refresh
    token has been spent, and may change the answer. status replaces that of every grant.
    """

    def __init__(self, folder, accepted):
        super().__init__(("127.0.0.1", 0), Handler)
        self.authority = Authority(folder)
        self.authority.issue("issuer")
        self.tls = self.authority.context(ssl.PROTOCOL_TLS_SERVER, "issuer")
        self.url = f"https://127.0.0.1:{self.server_port}/realm"
        self.endpoint = f"{self.url}/token"
        self.accepted, self.asked, self.lock = accepted, [], threading.Lock()
        self.grants, self.wants_form, self.status = 0, False, None
        self.before_answer = lambda answer: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    def handle_error(self, request, address):
        """A client that does not trust us hangs up."""

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def refresh_token(self):
        return f"hunter2/+ {self.grants}"

    def settings(self, **changes):
        """For a kubeconfig, with an id-token that has expired. A change to None leaves a setting out."""
        settings = {"idp-issuer-url": f"{self.url}/", "client-id": CLIENT, "client-secret": SECRET,
                    "idp-certificate-authority-data": embedded(self.authority.certificate),
                    "id-token": id_token(0, -60), "refresh-token": self.refresh_token, **changes}
        return {name: value for name, value in settings.items() if value is not None}

    def grant(self, form):
        with self.lock:
            if self.status:
                return self.status, {"error": form["refresh_token"]}
            if self.wants_form and form.get("client_id") != CLIENT:
                return 401, {"error": "invalid_client"}
            if form["refresh_token"] != self.refresh_token:
                return 400, {"error": "invalid_grant", "error_description": form["refresh_token"]}
            self.grants += 1
            answer = {"access_token": "unused", "token_type": "bearer", "refresh_token": self.refresh_token,
                      "id_token": id_token(self.grants, 3600)}
            self.accepted.add(answer["id_token"])
        self.before_answer(answer)
        return 200, answer
