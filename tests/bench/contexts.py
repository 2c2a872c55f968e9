"""Ten installations, each a generator with a Redis of its own, in one kubeconfig."""
from . import generator, stages

COUNT = 10


def start(folder, size):
    files = []
    for name in (f"prod-{index}" for index in range(COUNT)):
        (folder / name).mkdir()
        files.append(generator.start(folder / name, size, name, folder, 1 / COUNT).kubeconfig)
    stages.merge_kubeconfigs(folder, files)


if __name__ == "__main__":
    stages.serve_forever(start)
