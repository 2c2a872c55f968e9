"""Reading what argotop prints."""
import json


def answer(result, status=0):
    """The JSON of a command that ended with that status."""
    assert result.returncode == status, result.stderr + result.stdout
    return json.loads(result.stdout)


def by(field, rows):
    return {row[field]: row for row in rows}
