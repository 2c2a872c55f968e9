"""The Git repository that the lab's applications follow."""
import subprocess


def commit(repo, files):
    """Commit {path: text, or None to delete} to the branch main, and return the revision."""
    def git(*args):
        return subprocess.run(["git", "-C", repo, "-c", "user.name=lab", "-c", "user.email=lab@lab.test",
                               "-c", "commit.gpgSign=false", *args],
                              check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    repo.mkdir(exist_ok=True)
    if not (repo / ".git").exists():
        git("init", "-q", "--initial-branch=main")
    for name, text in files.items():
        path = repo / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    git("add", "--all")
    git("commit", "-q", "--allow-empty", "-m", "Change applications")
    return git("rev-parse", "HEAD")
