"""Real Redis servers and sentinels on free loopback ports."""
import subprocess

from . import ports
from .certificates import LOOPBACK, Authority
from .redis_cli import RedisCli
from .waiting import wait_until

HOST = "127.0.0.1"
SENTINEL_GROUP = "argocd"


class RedisServer:
    """Runs from the start; cli sends it commands.

    With user, only that ACL user may log in. With tls, it speaks nothing else, and authority holds its CA.
    Servers may share an authority, and hosts are the names in the certificate.
    replica_of and sentinel_of name another RedisServer. config adds lines to its configuration file.
    """

    def __init__(self, folder, password=None, user=None, tls=False, replica_of=None, sentinel_of=None,
                 config=(), authority=None, hosts=LOOPBACK):
        self.folder, self.password, self.user = folder, password, user
        self._reservation = ports.reserve(HOST)
        self.port = self._reservation.getsockname()[1]
        self.address = f"{HOST}:{self.port}"
        self.authority, self.hosts = (authority or Authority(folder)) if tls else None, hosts
        lines = [f"bind {HOST}", f'dir "{folder}"', *self._port_lines(), *self._login_lines()]
        lines += self._sentinel_lines(sentinel_of) if sentinel_of else self._server_lines(replica_of)
        (folder / "redis.conf").write_text("\n".join([*lines, *config, ""]))
        self._argv = ["redis-server", folder / "redis.conf", *(["--sentinel"] if sentinel_of else [])]
        self.cli = RedisCli(["redis-cli", "-h", HOST, "-p", self.port, *(["--user", user] if user else []),
                             *(["-a", password] if password else []),
                             *(["--tls", "--cacert", self.authority.certificate] if tls else [])])
        self.start()

    def _port_lines(self):
        if not self.authority:
            return [f"port {self.port}"]
        certificate, key = self.authority.issue(f"redis-{self.port}", "/CN=argocd-redis", self.hosts)
        return ["port 0", f"tls-port {self.port}", f'tls-cert-file "{certificate}"', f'tls-key-file "{key}"',
                f'tls-ca-cert-file "{self.authority.certificate}"', "tls-auth-clients optional",
                "tls-replication yes"]

    def _login_lines(self):
        if self.user:
            return ["user default off", f'user {self.user} on ">{self.password}" ~* &* +@all']
        return [f'requirepass "{self.password}"'] if self.password else []

    def _credential_lines(self, user_directive, password_directive):
        pairs = ((user_directive, self.user), (password_directive, self.password))
        return [f'{directive} "{value}"' for directive, value in pairs if value]

    def _server_lines(self, master):
        lines = ['save ""', "repl-diskless-sync-delay 0"]
        if master:
            lines.append(f"replicaof {HOST} {master.port}")
            lines += master._credential_lines("masteruser", "masterauth")
        return lines

    @staticmethod
    def _sentinel_lines(master):
        return [f"sentinel monitor {SENTINEL_GROUP} {HOST} {master.port} 1",
                f"sentinel down-after-milliseconds {SENTINEL_GROUP} 1000",
                *master._credential_lines(f"sentinel auth-user {SENTINEL_GROUP}",
                                          f"sentinel auth-pass {SENTINEL_GROUP}")]

    def start(self):
        """After stop(), it comes back empty on the same port."""
        log = self.folder / "redis.log"
        with open(log, "wb") as output:
            self.process = subprocess.Popen(self._argv, stdout=output, stderr=output)
        try:
            wait_until(lambda: self.cli("PING") == "PONG", interval=0.02, explain=log.read_text)
        except AssertionError:
            self.stop()
            raise

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """Stop for good, and give up the port."""
        self.stop()
        self._reservation.close()
