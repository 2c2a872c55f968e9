"""The parts of the benchmark. Each yields rows of the table."""
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import time
from typing import NamedTuple

from support.managed import APP
from support.manifests import REDIS, REDIS_PASSWORD

from . import contexts, extremes, flood, generator, shapes, slow_link, stages
from .report import FORMATS, percentile, progress, row, row_beside
from .screen import Screen
from .stand_ins import SLOW_SECONDS, lab_redis

PANES = dict(zip("123456789", "Overview Shards Queues Apps Cache Scalers Doctor Costs Timeline".split()))
ESCAPE, BACKSPACE = "\x1b", "\x7f"
KEY_LIMIT, HUGE_FACTOR, RUNS = 0.016, 12, 3
LIST_RUNS = 5  # the server's time for the whole list varies by a third
OWNED_ROW = r"svc-\d+ .* cluster-\d+ +\d+ .*(Synced|OutOfSync) .*(Healthy|Degraded)"
APPS_PATH = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications?resourceVersion=0"


class Cost(NamedTuple):
    seconds: float
    cpu: float
    memory: int


class Setup:
    def __init__(self, argotop, stage, no_peers):
        self.argotop, self.stage, self.no_peers = argotop, stage, no_peers
        self.is_full = stage.size.apps >= stages.FULL_SIZE
        self.env = {"HOME": str(stage.folder), "REDIS_PASSWORD": REDIS_PASSWORD,
                    **{name: os.environ[name] for name in ("PATH", "KUBECONFIG")}}
        self.all_rows = rf"Apps · {stage.size.apps} apps(?s:.*)api (● live|▲)"
        # All are counted, and a row has its shard, its sync and its health.
        self.all_owned = rf"Apps · {stage.size.apps} apps(?s:.*){OWNED_ROW}"

    def open(self, pane="4", *options):
        screen = Screen([self.argotop, "--read-only", *options], self.env)
        screen.first_frame = screen.wait_for_output(b"help")
        if pane:
            screen.press(pane)
        return screen

    def open_loaded(self):
        screen = self.open()
        screen.seconds_until(self.all_rows)
        wait_for_cache(screen)
        return screen

    def run(self, *argv, statuses=(0,)):
        """Through time(1), since a child of this process would start with our own peak memory."""
        started = time.monotonic()
        result = subprocess.run(["/usr/bin/time", "-q", "-f", r"\n%U %S %M", *argv], env=self.env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.monotonic() - started
        assert result.returncode in statuses, f"{argv} exited with {result.returncode}: {result.stderr}"
        user, system, kibibytes = map(float, result.stderr.split()[-3:])
        return Cost(seconds, user + system, int(kibibytes) * 1024)

    def command(self, *words):
        return self.run(self.argotop, *words, statuses=(0, 1) if words[0] in ("doctor", "diff") else (0,))

    def peer(self, name, measure):
        if not self.no_peers:
            progress(f"running {name}")
            remember(name, self.stage.size.apps, measure())
        return recall(name, self.stage.size.apps)


def wait_for_cache(screen):
    screen.press("5")
    screen.seconds_until(r"scanned \d(?s:.*)metrics ● .*redis ● ")
    screen.settle()


def remember(name, apps, figures):
    (stages.STATE / f"{name}-{apps}.json").write_text(json.dumps(figures))


def recall(name, apps):
    path = stages.STATE / f"{name}-{apps}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def idle_figures(screen, seconds):
    cpu, written = screen.cpu(), screen.written
    screen.record(seconds)
    return {"idle": (screen.cpu() - cpu) / seconds, "written": (screen.written - written) / seconds,
            "memory": screen.peak_memory()}


def start_figures(screen, all_rows, idle_seconds=0):
    rows = screen.seconds_until(all_rows)
    screen.settle()
    return {"rows": rows, "cpu": screen.cpu(), **(idle_figures(screen, idle_seconds) if idle_seconds else {})}


def argotop_start(setup, idle_seconds=0):
    with setup.open() as screen:
        return {"frame": screen.first_frame, **start_figures(screen, setup.all_rows, idle_seconds)}


def k9s_start(setup):
    count = f"{setup.stage.size.apps:,}".replace(",", ",?")
    config = setup.stage.folder / ".config/k9s/config.yaml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("k9s: {skipLatestRevCheck: true}\n")
    with Screen(["k9s", "--readonly", "--splashless", "-c", "applications"], setup.env) as screen:
        return start_figures(screen, rf"\[{count}\]", 20 if setup.is_full else 3)


def download_seconds(setup):
    """Gzipped, as for argotop, and not inflated. The server would indent it for a client named curl."""
    kubeconfig = json.loads(subprocess.check_output(["kubectl", "config", "view", "-o", "json"]))
    pki = stages.STATE / "cluster/pki"
    return setup.run("curl", "-sSf", "-A", "bench", "-H", "Accept-Encoding: gzip", "--cacert", pki / "ca.crt",
                     "--cert", pki / "admin.crt", "--key", pki / "admin.key",
                     kubeconfig["clusters"][0]["cluster"]["server"] + APPS_PATH).seconds


def start(setup):
    """first frame, CPU and idling"""
    runs = [argotop_start(setup, idle_seconds) for idle_seconds in (0, 0, 40 if setup.is_full else 6)]
    ours = {**runs[-1], **{name: statistics.median(run[name] for run in runs) for name in runs[0]}}
    remember("argotop", setup.stage.size.apps, ours)
    yield row("First frame", "time", ours["frame"], 0.1)
    k9s = recall("k9s", setup.stage.size.apps)
    yield row_beside("Start-up CPU", "time", ours["cpu"], "k9s", k9s.get("cpu"), 1 / 10)
    yield row("Idle CPU, polling included", "share", ours["idle"])
    yield row("Written to an idle screen", "rate", ours["written"], 1000)


def press_all(screen, keys):
    """With uneven pauses, so that the keys do not fall into step with the program's own work."""
    times = []
    for key in keys:
        screen.record(random.uniform(0, 0.008))
        times.append(screen.press(key))
    return times


def repeated(keys, count):
    return itertools.islice(itertools.cycle(keys), count)


def pane_times(screen, pane, count):
    times = {"switch": []}
    for _ in range(count):
        screen.press("6" if pane != "6" else "3")
        times["switch"] += press_all(screen, pane)
    times["move"] = press_all(screen, repeated("jjjjGkkkkg", count))
    screen.press("/")
    times["filter"] = press_all(screen, repeated("svc-1" + BACKSPACE * 5, count))
    screen.press(ESCAPE)
    times["sort"] = press_all(screen, repeated(">>>>I<<<<I", count))
    times["sort and move"] = press_all(screen, repeated(">Gk<g", count))
    screen.forget()
    return times


def key_rows(screen, count, limit, when="", panes=PANES):
    for pane in panes:
        p99 = {kind: percentile(times, 99) for kind, times in pane_times(screen, pane, count).items()}
        detail = ", ".join(f"{kind} {seconds * 1000:.1f}" for kind, seconds in p99.items())
        yield row(f"Key to paint p99, {PANES[pane]}{when} ({detail})", "time", max(p99.values()), limit)


def loading_row(setup, seconds, limit):
    """Only keys that change the screen even while it has no rows."""
    times = []
    while len(times) < (200 if setup.is_full else 20):
        with setup.open() as screen:
            script = itertools.cycle([*"1523674/sv", BACKSPACE, BACKSPACE, "\r"])
            while time.monotonic() < screen.started + seconds or not times:
                times += press_all(screen, next(script))
    return row(f"Key to paint p99, during the first load ({len(times)} keys)", "time", percentile(times, 99),
               limit)


def keys(setup):
    """key to paint in every pane, and during the first load"""
    yield loading_row(setup, argotop_start(setup)["rows"], KEY_LIMIT)
    with setup.open_loaded() as screen:
        yield from key_rows(screen, 100 if setup.is_full else 10, KEY_LIMIT)


def updates(setup):
    """key to paint under 200 app updates a second, which is more than the lab can make"""
    with setup.open_loaded() as screen, setup.stage.switched_on("updates"):
        screen.press("4")
        yield row("CPU under the updates", "share", idle_figures(screen, 3)["idle"])
        yield from key_rows(screen, 100 if setup.is_full else 10, KEY_LIMIT, ", under updates")
        yield row("Peak memory afterwards", "memory", screen.peak_memory())


def recorder(setup):
    """`record`, while each app reconciles every three minutes"""
    path, seconds = setup.stage.folder / "bench.rec", 60 if setup.is_full else 3
    with Screen([setup.argotop, "record", str(path)], setup.env) as screen, \
            setup.stage.switched_on("reconciles"):
        screen.record(seconds / 3)
        size = path.stat().st_size
        yield row("CPU", "share", idle_figures(screen, seconds)["idle"], 0.03)
        yield row("An hour of the file", "memory", (path.stat().st_size - size) * 3600 / seconds, 10e6)
        yield row("Peak memory", "memory", screen.peak_memory())
    for file in setup.stage.folder.glob("bench.rec*"):
        file.unlink()


def command_row(what, cost, peer=None):
    what = f"`{what}` ({FORMATS['time'](cost.cpu)} CPU, {FORMATS['memory'](cost.memory)})"
    return row_beside(what, "time", cost.seconds, *peer) if peer else row(what, "time", cost.seconds)


def command_rows(setup, commands):
    for words in commands:
        for form in (words, f"{words} -o json"):
            yield command_row(form, setup.command(*form.split()))


def commands(setup):
    """the one-shot commands and the doctor, as table and JSON"""
    yield from command_rows(
        setup, ("apps", "shards", "simulate --replicas 11", "queues", "cache", "scalers", "doctor"))


def median_cost(setup, words):
    return sorted(setup.command(*words.split()) for _ in range(RUNS))[RUNS // 2]


def best_peer(setup, name, measure, runs=RUNS):
    """A peer gets the lowest of each of its figures."""
    def best():
        results = [measure() for _ in range(runs)]
        return {figure: min(result[figure] for result in results) for figure in results[0]}

    return setup.peer(name, best)


def dashboard_figures(setup):
    with setup.open() as screen:
        figures = {"owned": screen.seconds_until(setup.all_owned),
                   "whole": screen.seconds_until(setup.all_rows)}
        wait_for_cache(screen)
        # Long enough for a second round of scrapes, and for the reports that follow it.
        screen.record(max(0, screen.started + (20 if setup.is_full else 2) - time.monotonic()))
        return {**figures, "memory": screen.peak_memory()}


def dashboard_targets(setup):
    def rested(measure):
        """A list leaves the server much garbage, whose collection would slow whoever came next."""
        time.sleep(4 if setup.is_full else 0)
        return measure(setup)

    measures = download_seconds, lambda _: setup.command("apps"), dashboard_figures
    downloads, commands, runs = zip(*(tuple(map(rested, measures)) for _ in range(LIST_RUNS)))
    k9s = best_peer(setup, "k9s", lambda: k9s_start(setup), 2)
    download = ("bare download", statistics.median(downloads), 1.15)
    yield row_beside("Every app on the screen, with sync, health and owner", "time",
                     statistics.median(run["owned"] for run in runs), "k9s", k9s.get("rows"), 1 / 10)
    yield row_beside("Every detail", "time", statistics.median(run["whole"] for run in runs), *download)
    yield command_row("apps", sorted(commands)[LIST_RUNS // 2], download)
    yield row_beside("Peak memory", "memory", max(run["memory"] for run in runs), "k9s", k9s.get("memory"),
                     1 / 50)


def command_targets(setup):
    def kubectl(name, *options):
        return best_peer(setup, name, lambda: setup.run("kubectl", "get", "applications", *options)._asdict())

    # Without pages it may be faster than as people type it.
    listings = [kubectl("kubectl"), kubectl("kubectl-unpaged", "--chunk-size=0")]
    listing = min((figures["seconds"] for figures in listings if figures), default=None)
    argocd = best_peer(setup, "argocd", lambda: setup.run(
        "argocd", "admin", "cluster", "stats", "--port-forward-redis=false", f"--redis={REDIS}:6379",
        f"--replicas={setup.stage.size.controllers}")._asdict(), 2)
    stats = ("argocd admin cluster stats", argocd.get("seconds"), 1 / 10)
    for words, peer in {"apps --columns app,sync,health": ("kubectl get", listing, 1 / 8),
                        "apps --filter health:Degraded": ("kubectl get", listing, 1 / 2),
                        "shards": stats, "simulate --replicas 11": stats,
                        "simulate --replicas 11 --plan": stats}.items():
        yield command_row(words, median_cost(setup, words), peer)


def link_targets(setup):
    link = slow_link.SlowLink(setup.stage.folder)
    option = f"--kubeconfig={link.kubeconfig}"
    cost = setup.command("doctor", option)
    needed = (f"its {FORMATS['memory'](link.downloaded)}", link.downloaded / slow_link.BYTES_PER_SECOND, 1.5)
    yield row_beside("At 2 MB/s and 200 ms: `doctor`", "time", cost.seconds, *needed)
    with setup.open("1", option) as screen:
        yield row("At 2 MB/s and 200 ms: a useful Overview", "time",
                  screen.seconds_until(r"Needs attention(?s:.*)svc-\d+"), 2.5)


def targets(setup):
    """the table of targets: side by side with k9s, kubectl and argocd, and over a slow link"""
    yield from dashboard_targets(setup)
    yield from command_targets(setup)
    yield from link_targets(setup)
    with setup.open_loaded() as screen:
        times = [seconds for pane in PANES
                 for of_a_kind in pane_times(screen, pane, 30 if setup.is_full else 10).values()
                 for seconds in of_a_kind]
    yield row(f"Key to paint p99, over all panes ({len(times)} keys)", "time", percentile(times, 99),
              KEY_LIMIT)


def lists_served():
    """But for pods and Deployments, which the lab's kubelet lists all the time."""
    text = subprocess.check_output(["kubectl", "get", "--raw", "/metrics"], text=True)
    counts = re.findall(r'^apiserver_request_total\{.*,resource="(\w+)".*verb="LIST".*\} (\S+)', text, re.M)
    assert counts, "the API server counts no lists"
    return sum(float(count) for resource, count in counts
               if resource in ("applications", "appprojects", "secrets", "configmaps", "statefulsets",
                               "horizontalpodautoscalers", "verticalpodautoscalers", "events"))


def slow_share(log):
    """Over whole periods, but for the first: a rate needs a second sample soon."""
    scrapes = [tuple(map(float, line.split())) for line in log.read_text().splitlines()][1:]
    assert len(scrapes) > 1, "the slow controller was scraped fewer than three times"
    return sum(end - begin for begin, end in scrapes[:-1]) / (scrapes[-1][0] - scrapes[0][0])


def burden(setup):
    """relists, the slowest Redis command, and the share of a slow controller's time"""
    redis, log = lab_redis(), setup.stage.folder / "scrapes"
    log.unlink(missing_ok=True)
    for command in ("CONFIG SET slowlog-log-slower-than 100 slowlog-max-len 100000", "SLOWLOG RESET",
                    "CONFIG RESETSTAT"):
        redis(*command.split())
    with setup.stage.switched_on("slow"), setup.open_loaded() as screen:
        lists = lists_served()
        screen.record(35)
        while len(log.read_text().splitlines()) < 3 and time.monotonic() - screen.started < 15 * 60:
            screen.record(5)
        yield row("Lists after the first", "count", lists_served() - lists, 0)
        seconds = time.monotonic() - screen.started
    busy = sum(map(int, re.findall(r"usec=(\d+)", redis("INFO", "commandstats")))) / 1e6
    slowlog = json.loads(redis("--json", "SLOWLOG", "GET", -1))
    _, _, microseconds, words, *_ = max(slowlog, key=lambda entry: entry[2], default=(0, 0, 100, ["any"]))
    yield row(f"Slowest Redis command ({words[0]})", "time", microseconds / 1e6, 0.01)
    yield row("Share of Redis's time, a whole scan included", "share", busy / seconds, 0.05)
    yield row(f"Share of a controller that takes {SLOW_SECONDS} s to answer", "share", slow_share(log), 0.05)


def huge(setup):
    """ten times the size, beside the last figures of start"""
    base = recall("argotop", setup.stage.size.apps // 10)
    is_full = setup.stage.size.apps >= 10 * stages.FULL_SIZE
    with setup.open() as screen:
        ours = start_figures(screen, setup.all_rows)
        screen.press("5")
        yield row("All keys scanned", "time", screen.seconds_until(r"scanned \d"))
        screen.settle()
        ours.update(cpu=screen.cpu(), memory=screen.peak_memory())
        for what, unit, name in (("All rows", "time", "rows"), ("Start-up CPU", "time", "cpu"),
                                 ("Peak memory", "memory", "memory")):
            yield row_beside(what, unit, ours[name], "argotop at a tenth", base.get(name), HUGE_FACTOR)
        yield from key_rows(screen, 30 if is_full else 10, KEY_LIMIT)
    yield loading_row(setup, ours["rows"], KEY_LIMIT)
    yield from command_rows(setup, ["costs"])


def small(setup):
    """a small fleet"""
    ours = argotop_start(setup, 6)
    for what, unit, name in (("First frame", "time", "frame"), ("All rows", "time", "rows"),
                             ("Start-up CPU", "time", "cpu"), ("Peak memory", "memory", "memory"),
                             ("Idle CPU", "share", "idle")):
        yield row(what, unit, ours[name])
    yield from command_rows(setup, ("apps", "shards", "doctor"))


def document_rows(setup, what, pane, term, opener):
    with setup.open_loaded() as screen:
        press_all(screen, f"{pane}/{term}\r")
        screen.forget()
        opened = time.monotonic() - screen.started
        times = press_all(screen, [opener, *"jk" * 50])
        yield row(f"First lines of the {what}", "time", screen.seconds_until(r"part-\d") - opened)
        times += press_all(screen, repeated("jjGkkg", 100))
        yield row(f"Key to paint p99, in the {what}", "time", percentile(times, 99), KEY_LIMIT)


def documents(setup):
    """a 5 MB manifest entry, and a diff of 1,000 resources"""
    name, key = generator.BIG_APP.name, shapes.manifests_key(generator.BIG_APP)
    yield command_row("cache show, 5 MB", setup.command("cache", "show", key))
    yield command_row("diff, 1,000 resources", setup.command("diff", name))
    yield from document_rows(setup, "5 MB entry", "5", f"{name} family:mfst", "\r")
    yield from document_rows(setup, "diff of 1,000 resources", "4", name, "d")


def simulation(setup):
    """a simulation step at 100 replicas: each algorithm, alone, with balance and with a new cluster"""
    replicas = max(100, setup.stage.size.controllers + 1)
    with setup.open_loaded() as screen:
        screen.press("2")
        times = press_all(screen, "+" * (replicas - setup.stage.size.controllers))
        yield row(f"Slowest step on the way to {replicas} replicas", "time", max(times), KEY_LIMIT)
        for algorithm in ("legacy", "round-robin", "consistent-hashing"):
            screen.forget()
            screen.seconds_until(f"→ {replicas} replicas · [^·]*{algorithm}")
            for variant, on, off in (("", "", ""), (", balanced", "b", "bbb"), (", new cluster", "n", "nn")):
                times = press_all(screen, [*on, *"-+" * (15 if setup.is_full else 2)])
                press_all(screen, off)
                yield row(f"Slowest step, {algorithm}{variant}", "time", max(times), KEY_LIMIT)
            screen.press("a")


def shards(setup):
    """the same at 400 shards, and their map"""
    yield from simulation(setup)
    yield from command_rows(setup, ("shards", "simulate --balance"))
    with setup.open_loaded() as screen:
        yield from key_rows(screen, 100 if setup.is_full else 10, KEY_LIMIT, panes="12")


def p99_row(what, times):
    return row(f"Key to paint p99, {what} ({len(times)} keys, slowest {max(times) * 1000:.1f})", "time",
               percentile(times, 99), KEY_LIMIT)


def installations(setup):
    """ten installations of a fifth of the size each"""
    is_full = setup.stage.size.apps * 5 >= stages.FULL_SIZE
    count, all_read = 300 if is_full else 30, rf"(?:prod-\d .* {setup.stage.size.apps} (?s:.*?)){{10}}"
    with setup.open(None, "--contexts=*") as screen:
        times = press_all(screen, repeated("jk", count))
        yield row("All rows", "time", screen.seconds_until(all_read))
        yield p99_row("on the list during the first load", times)
        screen.settle()
        yield row("Start-up CPU", "time", screen.cpu())
        yield row("Idle CPU", "share", idle_figures(screen, 20 if is_full else 2)["idle"])
        with setup.stage.switched_on("updates"):
            yield row("CPU under 200 updates a second", "share", idle_figures(screen, 3)["idle"])
            yield p99_row("on the list, under updates", press_all(screen, repeated("jjjjGkkkkg", count)))
            press_all(screen, "g\r4")
            yield p99_row("into each and back", press_all(screen, repeated("0j\r" * 9 + "0g\r", count)))
            yield from key_rows(screen, count // 3, KEY_LIMIT, ", under updates", panes="14")
        yield row(f"Peak memory, {contexts.COUNT} installations", "memory", screen.peak_memory(), 100e6)
    yield from (command_row(words, setup.command(*words.split()))
                for words in ("apps --contexts=*", "doctor --contexts=*"))


def flooded(setup):
    """the log of a pod that writes 10,000 lines a second, and then as many as are read"""
    count, seconds = 300, 20
    with setup.open() as screen:
        screen.seconds_until(setup.all_rows)
        press_all(screen, f"/{APP}\ro")
        screen.seconds_until("request served")
        # The lines that are kept, and the copies that the screen holds, are there after a few seconds.
        screen.record(5)
        before = screen.peak_memory()
        for what, switch, limit in ((f"{flood.LINES_PER_SECOND:,} lines a second", "steady", 2e6),
                                    ("full speed", "torrent", None)):
            with setup.stage.switched_on(switch):
                yield row(f"CPU at {what}", "share", idle_figures(screen, seconds)["idle"])
                search = repeated("bask" + BACKSPACE * 4, 96)
                times = press_all(screen, [*repeated("kkjjgG", count), "/", *search])
                press_all(screen, "\rG")
                yield p99_row(f"at {what}", times)
                screen.forget()
                screen.seconds_until("request served")
            yield row(f"Growth of memory at {what}", "memory", screen.peak_memory() - before, limit)
        yield row("Peak memory", "memory", screen.peak_memory())
    words = f"logs {APP} --follow --for {seconds}s"
    yield command_row(words, setup.command(*words.split()))


def groups(setup):
    """each grouping of ten times the size, and Enter on a group"""
    with setup.open() as screen:
        screen.seconds_until(setup.all_rows)
        screen.settle()
        for grouping in ("release", "state", "project", "cluster", "appSet", "parent"):
            for what, key in ((f"Grouping by {grouping}", "b"), ("Enter on its first group", "\r")):
                cpu, seconds = screen.cpu(), screen.press(key)
                screen.settle()
                yield row(f"{what} ({FORMATS['time'](screen.cpu() - cpu)} CPU until idle)", "time", seconds,
                          KEY_LIMIT)
                if key == "b":
                    screen.forget()
                    screen.seconds_until(f"by {grouping}")
            press_all(screen, ESCAPE)
            screen.settle()


def extreme(name, panes, command):
    """The part for a stage of extremes.py. Apps change meanwhile, so that reports go on being made."""
    def part(setup):
        yield from command_rows(setup, [command])
        with setup.open_loaded() as screen, setup.stage.switched_on("updates"):
            yield from key_rows(screen, 100 if setup.is_full else 10, KEY_LIMIT, panes=panes)
            yield row("Peak memory", "memory", screen.peak_memory())

    part.__name__, part.__doc__ = name, extremes.ADDITIONS[name].__doc__
    return part, name


PARTS = {part.__name__: (part, stage) for part, stage in (
    (targets, "lab"), (start, "lab"), (keys, "lab"), (commands, "lab"), (burden, "lab"),
    (updates, "generator"), (recorder, "generator"),
    (huge, "huge"), (small, "small"), (documents, "small"), (simulation, "wide"),
    (groups, "huge"), (shards, "shards"), (installations, "contexts"), (flooded, "flood"),
    extreme("hpas", "67", "doctor"), extreme("values", "14", "doctor"), extreme("million", "5", "cache"),
    extreme("alike", "147", "doctor"), extreme("unalike", "147", "doctor"), extreme("logs", "8", "costs"))}
