"""Reading the dashboard and the commands' JSON in the tests of faults, installations and bad input."""
import json
import re

PANES = {"1": "Needs attention", "2": "Clusters", "3": "How work flows", "4": "╭ Apps", "5": "╭ Entries",
         "6": "╭ HPAs", "7": "╭ Findings", "8": "╭ Costliest apps", "9": "╭ Timeline"}
ALL_WELL = re.compile(r"api ● live +metrics ● \S+ +redis ● ")


def show(screen, key):
    """Go to a pane, which also shows that keys answer."""
    screen.send(key)
    return screen.wait_for(PANES[key])


def report(run, *args, status=0):
    result = run(*args, "-o", "json")
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def source(document, name):
    return next(entry for entry in document["sources"] if entry["name"] == name)


def owners(document):
    """As Installation.owners and Lab.owners give them."""
    return {app["name"]: app["owners"] for app in document["apps"] if app["owners"]}
