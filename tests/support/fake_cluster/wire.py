"""How the API server words its answers."""
import json
import re
from http import HTTPStatus

REASONS = {410: "Expired", 422: "Invalid", 500: "InternalError", 504: "Timeout"}


def encode(document):
    """One line of JSON, escaped as Go does it. The characters U+DC80 to U+DCFF become invalid UTF-8."""
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    text = re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="surrogateescape") + b"\n"


def status(code, message=None):
    phrase = HTTPStatus(code).phrase
    return {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": message or phrase, "reason": REASONS.get(code, phrase.replace(" ", "")), "code": code}


def event(kind, item):
    return encode({"type": kind, "object": item})


def expired_event():
    return event("ERROR", status(410, "too old resource version"))


class Refusal(Exception):
    """Raised with an HTTP status and a message, to answer with a Status."""
