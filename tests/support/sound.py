"""Making the argocd fixture one in which the doctor finds nothing."""


def make_sound(cluster, redis):
    """Fill the cache, and take away the VPA that fights the HPA."""
    redis.cli.load({f"app|resources-tree|{app['metadata']['name']}|1.8.3.gz": b"x"
                    for app in cluster.items("applications")}, 86400)
    cluster.delete("verticalpodautoscalers", "web", "shop")
