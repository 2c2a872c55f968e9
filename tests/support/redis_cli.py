"""Talking to a Redis server through redis-cli, which can also be started inside the lab."""
import subprocess


def encode(words):
    words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)


class RedisCli:
    def __init__(self, argv):
        self.argv = [*map(str, argv), "--no-auth-warning", "-e"]

    def _run(self, *args, stdin=b""):
        result = subprocess.run([*self.argv, *map(str, args)], input=stdin, capture_output=True, timeout=120)
        assert result.returncode == 0, f"redis-cli {args}: {result.stderr + result.stdout}"
        return result.stdout.removesuffix(b"\n")

    def __call__(self, *words):
        """Run one command. The reply is text, with a line for each element."""
        return self._run(*words).decode(errors="surrogateescape")

    def keys(self):
        return sorted(set(self("--scan").splitlines()))

    def get(self, key):
        return self._run("GET", key)

    def load(self, values, ttl=None):
        """Set every {key: value}, text or bytes, in one round."""
        expiry = ("EX", ttl) if ttl else ()
        self._run("--pipe", stdin=b"".join(encode(("SET", *entry, *expiry)) for entry in values.items()))
