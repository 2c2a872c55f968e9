"""A throw-away certificate authority."""
import ssl
import subprocess
from pathlib import Path

LOOPBACK = "IP:127.0.0.1,IP:::1,DNS:localhost"
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30".split()


class Authority:
    """Keeps ca.crt, and NAME.crt with NAME.key for what it issues, in a folder."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.certificate = self.folder / "ca.crt"
        if not self.certificate.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._request("ca", "/CN=test-ca", "-addext", "keyUsage=keyCertSign")

    def _request(self, name, subject, *options):
        subprocess.run(["openssl", "req", "-x509", *NEW_KEY, "-subj", subject, *options,
                        "-keyout", f"{name}.key", "-out", f"{name}.crt"],
                       cwd=self.folder, check=True, capture_output=True)

    def files(self, name):
        return self.folder / f"{name}.crt", self.folder / f"{name}.key"

    def issue(self, name, subject=None, hosts=LOOPBACK):
        """Returns the paths of the certificate and its key."""
        self._request(name, subject or f"/CN={name}", "-CA", "ca.crt", "-CAkey", "ca.key",
                      "-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={hosts}")
        return self.files(name)

    def context(self, side, name):
        """TLS settings that present the certificate issued as name, and trust this authority alone."""
        context = ssl.SSLContext(side)
        context.load_verify_locations(self.certificate)
        context.load_cert_chain(*self.files(name))
        return context
