"""Which tests must run in one worker, and in what order. conftest.py applies it."""
import inspect

from .lab import SHARED_LAB

# The modules whose labs last longest start first, so that the run does not end with one alone.
LONGEST_FIRST = ("test_doctor_lab", "test_release_lab", "test_actions_lab", "test_roles_lab",
                 "test_resharding_lab", "test_resharding_variants_lab")


def lab_name(item):
    """The same name for the tests that run in the same lab, and None for a test that needs no lab."""
    if "start_lab" not in item.fixturenames:
        return None
    module = item.path.stem
    if "lab" not in item.fixturenames:
        starts_its_own = "start_lab" in inspect.signature(item.function).parameters
        return f"{module}.{item.originalname}" if starts_its_own else module
    if hasattr(item, "callspec") and item.callspec.params.get("lab"):
        return f"{module}.{item.callspec.indices['lab']}"
    return "shared" if getattr(item.module, "LAB_OPTIONS", None) is SHARED_LAB else module


def rank(item):
    """Sorts the tests of a lab together, and leaves those without one to fill the gaps at the end."""
    name = lab_name(item)
    if not name:
        return len(LONGEST_FIRST) + 1, ""
    module = name.partition(".")[0]
    return (LONGEST_FIRST.index(module) if module in LONGEST_FIRST else len(LONGEST_FIRST)), name
