"""Sanitizer reports go to files, where neither a redrawn screen nor an expected failure can hide them."""
VARIABLES = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE", "G_DEBUG")


def environment(folder):
    """Under these variables every report lands in folder, and a misuse of GLib is fatal."""
    log = f"log_path='{folder}/report'"
    checks = "detect_leaks=1:detect_stack_use_after_return=1:handle_abort=1:handle_sigtrap=1"
    values = (f"{log}:{checks}", f"{log}:print_stacktrace=1", "always-malloc", "fatal-criticals")
    return dict(zip(VARIABLES, values))


def take_reports(folder):
    reports = []
    for path in sorted(folder.iterdir()):
        reports.append(path.read_text(errors="replace"))
        path.unlink()
    return reports
