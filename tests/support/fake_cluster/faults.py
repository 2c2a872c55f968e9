"""Faults, each for the requests that match a regular expression. See Request.__str__."""
import math
import re
import threading

from . import wire


class Fault:
    """Holds until it is cleared, its `with` block ends, or it has struck `times` times."""

    def __init__(self, pattern, strike, times=math.inf):
        self.pattern, self.strike, self.times, self.hits = re.compile(pattern), strike, times, 0
        self.cleared = False

    def clear(self):
        self.cleared = True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.clear()


class Faults:
    """The newest fault that matches strikes. Every method takes times=N, and returns the Fault.

    Watches that are open already are not struck: see FakeCluster.end_watches.
    """

    def __init__(self):
        self._faults, self._lock = [], threading.Lock()

    def add(self, pattern, strike, **options):
        """strike(exchange, proceed) answers, or calls proceed() for the usual answer."""
        self._faults.insert(0, fault := Fault(pattern, strike, **options))
        return fault

    def clear(self):
        for fault in self._faults:
            fault.clear()

    def apply(self, exchange, proceed):
        with self._lock:
            fault = next((fault for fault in list(self._faults) if not fault.cleared
                          and fault.hits < fault.times and fault.pattern.search(str(exchange.asked))), None)
            if fault:
                fault.hits += 1
        if fault:
            fault.strike(exchange, proceed)
        else:
            proceed()

    def reply(self, pattern, code, body=None, retry_after=None, headers=None, **options):
        """Any answer. body is JSON, text, HTML or bytes, and by default the Status for code."""
        headers = {**(headers or {}), **({} if retry_after is None else {"Retry-After": retry_after})}
        body = wire.status(code) if body is None else body
        return self.add(pattern, lambda exchange, _: exchange.reply(code, body, headers), **options)

    def stream(self, pattern, chunks, headers=None, **options):
        """200 with the bytes that chunks() yields, which need never end."""
        return self.add(pattern, lambda exchange, _: exchange.stream(chunks(), headers), **options)

    def expire(self, pattern, **options):
        """410 as an event in a watch. Its other form is reply(pattern, 410)."""
        return self.stream(pattern, lambda: [wire.expired_event()], **options)

    def hang(self, pattern, **options):
        """No answer. Requests that still wait when the fault is cleared get theirs."""
        def strike(exchange, proceed):
            while not fault.cleared:
                if exchange.client_left(0.05):
                    exchange.cut()
            proceed()

        fault = self.add(pattern, strike, **options)
        return fault

    def delay(self, pattern, seconds, **options):
        return self.add(pattern, lambda exchange, proceed: exchange.client_left(seconds) or proceed(),
                        **options)

    def drop(self, pattern, **options):
        """The connection closes with no answer."""
        return self.add(pattern, lambda exchange, _: exchange.cut(), **options)

    def cut(self, pattern, **options):
        """The connection closes half way through the body, or through a watch's first event."""
        def strike(exchange, proceed):
            exchange.cut_short = True
            proceed()

        return self.add(pattern, strike, **options)
