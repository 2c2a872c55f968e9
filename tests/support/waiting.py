"""Waiting for a condition, so that no test depends on the speed of the machine."""
import time

PATIENCE_SECONDS = 60


def wait_until(check, timeout=PATIENCE_SECONDS, interval=0.05, explain=None):
    """Return the first true result of check(). A failed assertion inside it means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if result := check():
                return result
            last = f"{check.__name__} returned {result!r}"
        except AssertionError as error:
            last = error
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {timeout} s: {explain() if explain else last}")
        time.sleep(interval)
