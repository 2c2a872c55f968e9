"""The recorder and the replay, as a user runs them. The storage has its own unit tests."""
import gzip
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler

import pytest

from support.answers import answer, by
from support.dashboard import PANES, show
from support.manifests import SAMPLES
from support.recorder import Recorder, Recording
from support.waiting import PATIENCE_SECONDS, wait_until

SCALE_DOWN = ["--demo=scale-down", "--demo-apps=60"]


@pytest.fixture(scope="module")
def night(argotop, tmp_path_factory):
    """From 09:00:00. Shard 2 is lost at 09:00:15."""
    path = tmp_path_factory.mktemp("night") / "night.rec"
    subprocess.run([argotop, *SCALE_DOWN, "record", path, "--for", "1m"], check=True, capture_output=True)
    return Recording(argotop, path)


def frozen(recording, *options):
    return len(recording.replay("apps", "--filter", "state:frozen", *options)["apps"])


def seconds_after(moment, count):
    command = ["date", "-ud", f"{moment} + {count} seconds", "+%FT%TZ"]
    return subprocess.check_output(command, text=True).strip()


def test_each_way_to_name_a_moment(night):
    assert frozen(night) > 0
    for before in ("09:00:10", "9:00", "-50s", "-50", "-0d50s", "2026-03-10T09:00:10Z",
                   "2026-03-10T10:00:10+01:00"):
        assert frozen(night, "--at", before) == 0
    assert night.run("doctor", "--at", "09:00:40").returncode == 1
    assert "a replay of context demo as of 2026-03-10T09:00:" in night.run("shards", "--at", "-20s").stderr


def test_the_simulator_works_on_a_moment(night):
    simulation = night.replay("simulate", "--replicas", "4", "--at", "09:00:10")
    assert sum(shard["apps"] for shard in simulation["shards"]) == 60 and len(simulation["shards"]) == 4


@pytest.mark.parametrize("words, message", [
    ("apps --at noon", "is no time"), ("apps --at 2020-01-01T00:00:00Z", "the recording goes from"),
    ("apps --at -1d", "the recording goes from"), ("apps --at 09:01:01", "the recording goes from"),
    ("doctor --for 1m", "one moment"), ("apps --demo", "reads its file alone"),
    ("refresh {app}", "this is a replay"), ("sync {app} --yes --write", "this is a replay"),
    ("diff {app}", "a recording holds no manifests"), ("logs {app}", "a recording holds no"),
])
def test_what_a_replay_cannot_do_gets_a_clear_error(night, words, message):
    result = night.run(*words.format(app=night.replay("apps")["apps"][0]["name"]).split())
    assert result.returncode != 0 and message in result.stderr


def test_the_keys_move_through_the_night(argotop, terminal, night):
    screen = terminal([argotop, "--replay", night.path, "--at", "09:00:05"])
    screen.wait_for("REPLAY")
    screen.wait_for("09:00:05")
    for key in PANES:
        assert "REPLAY" in show(screen, key)
    screen.send("2", "}")
    screen.wait_for("have no controller")
    screen.send("{")
    screen.wait_gone("have no controller")
    screen.send("Left")
    screen.wait_for("This is the first moment.")
    screen.send(*40 * "]")
    screen.wait_for("Nothing happened after this.")
    screen.send(":", "at 09:00:01", "Enter")
    screen.wait_gone("have no controller")
    screen.send("f", "f")
    screen.wait_for("10x")
    screen.wait_for("have no controller")
    screen.send("4", "s")
    screen.wait_for("this is a replay")


def test_a_replay_says_what_was_said_live(argotop, run, argocd, cluster, tmp_path):
    commands = ["apps", "appsets", "scalers", "errors", "simulate --replicas=4"]
    with Recorder(argotop, tmp_path / "night.rec") as recorder:
        recorder.wait_until_watching()
        assert not cluster.requests("^(PATCH|PUT|DELETE)")
        for command in map(str.split, commands):
            live, replayed = answer(run(*command, "-o", "json")), recorder.replay(*command)
            assert {**replayed, "sources": None} == {**live, "sources": None}
        assert recorder.stop()[0] == 0
    assert recorder.path.stat().st_mode & 0o777 == 0o600


def test_the_second_that_a_replay_names_leads_to_the_same_moment(argotop, argocd, cluster, tmp_path):
    with Recorder(argotop, tmp_path / "night.rec") as recorder:
        recorder.wait_until_watching()
    end = recorder.end()
    assert f"as of {end}" in recorder.run("apps", "--at", end).stderr


def test_after_a_kill_recording_goes_on_and_the_gap_shows(argotop, terminal, argocd, cluster, tmp_path):
    path = tmp_path / "night.rec"
    with Recorder(argotop, path) as first:
        first.wait_until_watching()
        cluster.patch("applications", "app-0001", {"status": {"health": {"status": "Degraded"}}})
        first.wait_for("app-0001 became degraded")
        first.stop(signal.SIGKILL)
    killed_at = first.end()
    cluster.delete("applications", "app-0002")
    subprocess.run(["sleep", "3"], check=True)
    with Recorder(argotop, path) as second:
        second.wait_for("watches from here on", times=2)
        second.wait_for("app-0001 became degraded")
        assert "app-0002" not in by("name", second.replay("apps")["apps"])
        assert "app-0002" in by("name", second.replay("apps", "--at", killed_at)["apps"])
    within = seconds_after(killed_at, 2)
    result = second.run("doctor", "--at", within)
    assert result.returncode == 2 and "nothing was recorded" in result.stderr
    screen = terminal([argotop, "--replay", path, "--at", within])
    screen.wait_for("a gap: nothing was recorded")
    assert "╭" not in screen.wait_for("Nothing is known of this moment.")
    screen.send("?")
    screen.wait_for("╭")


def test_a_moment_without_the_apps_is_no_all_clear(argotop, argocd, cluster, tmp_path):
    with Recorder(argotop, tmp_path / "night.rec") as first:
        first.wait_until_watching()
        cluster.stop()
        first.wait_for("the apps cannot be read")
    for command in "apps", "errors", "overview", "queues", "app app-0001":
        result = first.run(*command.split())
        assert result.returncode == 2 and "could not be read at that moment" in result.stderr
    with Recorder(argotop, first.path, "-n", "argocd") as second:
        second.wait_for("the apps cannot be read", times=2)
    assert second.run("doctor").returncode == 2
    cluster.start()


def test_recording_goes_on_in_the_same_file_once_there_is_room(argotop, argocd, cluster, tmp_path):
    with Recorder(argotop, tmp_path / "night.rec") as recorder:
        recorder.wait_until_watching()
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(recorder.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert any("not recording" in line for line in recorder.process.stderr)
        cluster.delete("applications", "app-0002")
        broke_at = recorder.end()
        resource.prlimit(recorder.process.pid, resource.RLIMIT_FSIZE, usual)
        recorder.wait_for("app-0002 went")
        assert recorder.stop()[0] == 0
    assert "app-0002" in by("name", recorder.replay("apps", "--at", broke_at)["apps"])
    assert "nothing was recorded" in recorder.run("doctor", "--at", seconds_after(broke_at, 2)).stderr


def test_recording_goes_on_when_the_clock_goes_back(argotop, argocd, cluster, tmp_path, monkeypatch):
    with Recorder(argotop, tmp_path / "night.rec") as recorder:
        recorder.wait_until_watching()
        before = recorder.end()
        monkeypatch.setattr(BaseHTTPRequestHandler, "date_time_string",
                            lambda _: formatdate(time.time() - 3600, usegmt=True))
        cluster.end_watches()
        wait_until(lambda: recorder.end() < before, interval=0.3)


def test_a_deleted_file_ends_the_recorder_and_the_next_begins_anew(argotop, argocd, tmp_path):
    for _ in range(2):
        with Recorder(argotop, tmp_path / "night.rec") as recorder:
            recorder.wait_for("watches from here on")
            assert len(recorder.entries("--filter", "kind:watching")) == 1
            recorder.path.unlink()
            said = recorder.process.communicate(timeout=PATIENCE_SECONDS)[1]
            assert recorder.process.returncode == 2 and "was deleted" in said


def test_what_lies_before_damage_still_replays(argotop, night, tmp_path):
    damaged = Recording(argotop, shutil.copy(night.path, tmp_path))
    harm = "update chunks set packed = x'00' where id = (select max(id) from chunks)"
    sqlite3.connect(damaged.path).executescript(harm).connection.close()
    result = damaged.run("apps")
    assert result.returncode == 2 and "is damaged" in result.stderr and not result.stdout
    assert frozen(damaged, "--at", "09:00:40") > 0


def test_a_second_writer_is_refused(argotop, run, argocd, tmp_path):
    with Recorder(argotop, tmp_path / "night.rec") as recorder:
        recorder.wait_for("watches from here on")
        result = run("record", recorder.path, "--for", "1s")
        assert result.returncode == 2 and "another" in result.stderr


@pytest.mark.parametrize("words", ["record {} --for 1s", "--record {}", "--replay {} apps"])
@pytest.mark.parametrize("kind", ["text", "database"])
def test_another_file_is_left_alone(argotop, terminal, tmp_path, words, kind):
    path = tmp_path / "precious"
    if kind == "text":
        path.write_text("my notes\n")
    else:
        sqlite3.connect(path).executescript("create table notes(text)").connection.close()
    before = path.read_bytes()
    demo = [] if "replay" in words else ["--demo"]
    screen = terminal([argotop, *demo, *words.format(path).split()], size=(300, 24))
    assert screen.wait() == 2 and "is not a recording" in screen.text()
    assert path.read_bytes() == before


def test_the_dashboard_saves_what_it_has_seen_and_overwrites_nothing(argotop, terminal, argocd, tmp_path):
    screen = terminal([argotop], size=(200, 40), cwd=tmp_path)
    screen.wait_for("12 apps")
    show(screen, "9")
    screen.wait_for("watches from here on")
    screen.send(":", "save seen.rec", "Enter")
    screen.wait_for("Saved")
    assert len(Recording(argotop, tmp_path / "seen.rec").replay("apps")["apps"]) == 12
    before = (tmp_path / "seen.rec").read_bytes()
    screen.send(":", "save seen.rec", "Enter")
    screen.wait_for(re.compile("seen.rec.* exists"))
    assert (tmp_path / "seen.rec").read_bytes() == before


def test_the_dashboard_records_beside_its_work(argotop, terminal, argocd, tmp_path):
    recording = Recording(argotop, tmp_path / "night.rec")
    screen = terminal([argotop, "--record", recording.path])
    screen.wait_for("REC")
    recording.wait_for("watches from here on")
    screen.send("q")
    assert screen.wait() == 0 and len(recording.replay("apps")["apps"]) == 12


@pytest.fixture
def recording(argotop, tmp_path):
    path = tmp_path / "night.rec"
    path.write_bytes(gzip.decompress((SAMPLES / "recording-1.rec.gz").read_bytes()))
    return Recording(argotop, path)


def test_a_recording_of_version_1_opens_whole(recording):
    assert (frozen(recording, "--at", "09:00:10"), frozen(recording)) == (0, 18)
    assert len(recording.replay("apps")["apps"]) == 60
    assert [entry["text"] for entry in recording.entries("--filter", "kind:scale controller")] == \
        ["argocd-application-controller 3 → 2"]
    for command in "shards", "queues", "cache", "scalers", "appsets", "overview":
        assert recording.run(command).returncode == 0


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_timeline_pane_of_a_replay(argotop, terminal, recording, size):
    screen = terminal([argotop, "--replay", recording.path], size=size)
    screen.send("9")
    screen.wait_for("Timeline · watched since 09:00:00")
    screen.wait_for(re.compile(r"2026-03-10 09:01:00Z [┴─]+✖[┴─]+● 09:00:00 to 09:01:00"))
    screen.wait_for(re.compile(r"09:00:16 +✖ finding +shard 2 has no pod +goes on"))
    screen.send("/", "kind:owner", "Enter")
    screen.wait_gone("shard 2 has no pod")
    screen.send("Enter")
    screen.wait_for("Its clusters, as they are now")
    screen.wait_for(re.compile(r"owner +9 clusters went from shard 2 to no controller"))
    screen.wait_for(re.compile(r"prod-eu-2 .*✖ unowned"))


def test_a_small_screen_says_where_the_cause_of_a_finding_is(argotop, terminal, recording):
    screen = terminal([argotop, "--replay", recording.path], size=(80, 24))
    screen.send("7")
    screen.wait_for("replicas-env-mismatch")
    screen.send("Enter")
    screen.wait_for("Just before it began · Up shows it")
    screen.send("Up")
    screen.wait_for(re.compile(r"09:00:16 +scale +argocd-application-controller 3 → 2"))


def test_a_replay_says_that_it_has_no_costs(argotop, terminal, recording):
    result = recording.run("costs")
    assert result.returncode == 2 and "the recording does not hold" in result.stderr
    screen = terminal([argotop, "--replay", recording.path])
    screen.send("8")
    screen.wait_for("the recording does not hold the reconcile logs")
