"""Reaching real Redis servers, set up in each of the ways that Argo CD supports."""
import json

import pytest

from support.certificates import Authority
from support.fake_cluster import Installation
from support.manifests import CONTROLLER, NAME_LABEL, REDIS_PASSWORD
from support.redis_server import SENTINEL_GROUP


@pytest.fixture
def install(cluster):
    """install(server, "--flag", VARIABLE="value") sets up a controller with those settings.

    Each of files is mounted under /certs.
    """
    def set_up(server, *flags, files=(), **variables):
        argocd = Installation(cluster, replicas=1, redis=server)
        argocd.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "certs"},
                    "stringData": {file.name: file.read_text() for file in files}})
        pod, workload = cluster.get("pods", argocd.controllers[0]), cluster.get("statefulsets", CONTROLLER)
        for item, spec in (pod, pod["spec"]), (workload, workload["spec"]["template"]["spec"]):
            container, = spec["containers"]
            container["args"] += flags
            container["env"] += [{"name": name, "value": value} for name, value in variables.items()]
            container["volumeMounts"] = [{"name": "certs", "mountPath": "/certs"}]
            spec["volumes"] = [{"name": "certs", "secret": {"secretName": "certs"}}]
            argocd.put(item)
        return argocd

    return set_up


@pytest.fixture
def keys(run):
    def cache_keys(*options, **how):
        result = run("cache", "-o", "json", *options, **how)
        assert result.returncode == 0, result.stderr
        return sorted(entry["key"] for entry in json.loads(result.stdout)["entries"])

    return cache_keys


@pytest.fixture
def complaint(run):
    def cache_error(*options, **how):
        result = run("cache", "-o", "json", *options, **how)
        assert result.returncode == 2 and REDIS_PASSWORD not in result.stdout + result.stderr
        return result.stderr

    return cache_error


def holding(server, key="here"):
    server.cli("SET", key, "value")
    return server


def add_service(argocd, name, port, servers):
    """A Service with a pod for each server, which listens on 6379."""
    labels = {NAME_LABEL: name, "app.kubernetes.io/part-of": "argocd"}
    metadata = {"name": name, "labels": labels}
    argocd.add({"apiVersion": "v1", "kind": "Service", "metadata": metadata,
                "spec": {"selector": labels, "ports": [{"port": port, "targetPort": "redis"}]}})
    container = {"name": "redis", "image": "redis", "ports": [{"name": "redis", "containerPort": 6379}]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    argocd.add({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata,
                "spec": {"replicas": len(servers), "template": template}})
    for pod, server in zip(argocd.pods[name], servers):
        argocd.cluster.relay(pod, 6379, server.port)


@pytest.fixture
def start_replica(start_redis):
    """One that has lost its master, so that its keys tell it apart."""
    def start():
        replica = holding(start_redis(password=REDIS_PASSWORD), "on-replica")
        gone = start_redis()
        gone.stop()
        replica.cli("REPLICAOF", "127.0.0.1", gone.port)
        return replica

    return start


def test_many_keys_and_large_values_pass_through_the_tunnel(install, redis, keys):
    install(redis)
    redis.cli.load({f"key-{index}-{'x' * 200}": "value" for index in range(5000)})
    assert keys() == redis.cli.keys()


def test_a_password_that_redis_does_not_need_does_no_harm(install, start_redis, keys):
    install(holding(start_redis()), REDIS_PASSWORD="unneeded")
    assert keys() == ["here"]


def test_an_acl_user_needs_only_to_read(install, start_redis, keys):
    server = holding(start_redis(user="argo", password="pass word"))
    server.cli("ACL", "SETUSER", "argo", "-@all", "+@read", "+@connection", "-@dangerous")
    install(server, REDIS_USERNAME="argo")
    assert keys() == ["here"]


def test_another_database(install, redis, keys):
    holding(redis, "in-0").cli("-n", 3, "SET", "in-3", "value")
    install(redis, "--redisdb=3")
    assert keys() == ["in-3"]


def test_a_proxy_service_whose_first_pod_is_dead(install, redis, start_redis, keys):
    dead = start_redis()
    dead.stop()
    argocd = install(dead, REDIS_SERVER="argocd-redis-ha-haproxy:6380", REDIS_PASSWORD=REDIS_PASSWORD)
    add_service(argocd, "argocd-redis-ha-haproxy", 6380, [dead, holding(redis), dead])
    assert keys() == ["here"]


def test_the_master_is_preferred_and_a_replica_will_do(install, redis, start_replica, keys):
    replica = start_replica()
    add_service(install(redis, "--sentinel", "ha:26379"), "ha", 26379, [replica, holding(redis), replica])
    assert keys() == ["here"]
    redis.stop()
    assert keys() == ["on-replica"]


def test_a_sentinel_names_the_master(install, redis, start_redis, keys, complaint, cluster):
    dead, sentinel = start_redis(), start_redis(sentinel_of=holding(redis), password="for-sentinel")
    dead.stop()
    flags = "--sentinel", f"a.localhost:{dead.port}", "--sentinel", f"b.localhost:{sentinel.port}"
    install(redis, *flags, "--sentinelmaster", SENTINEL_GROUP, REDIS_SENTINEL_PASSWORD="for-sentinel")
    assert keys() == ["here"] and not cluster.requests("portforward")
    install(redis, *flags, "--sentinelmaster", "other", REDIS_SENTINEL_PASSWORD="for-sentinel")
    assert 'no master named "other"' in complaint()


def test_an_external_host_is_reached_directly(install, redis, keys, cluster):
    install(holding(redis), REDIS_SERVER=f"redis.localhost:{redis.port}")
    assert keys(env={"http_proxy": cluster.url}) == ["here"]
    assert not cluster.requests("portforward")


TLS = "--redis-use-tls", "--redis-ca-certificate=/certs/ca.crt"
CLIENT = "--redis-client-certificate=/certs/client.crt", "--redis-client-key=/certs/client.key"


@pytest.mark.parametrize("direct", [True, False], ids=["direct", "port-forward"])
def test_tls_is_verified_on_both_routes(install, start_redis, keys, complaint, cluster, direct):
    server = holding(start_redis(tls=True, password=REDIS_PASSWORD, hosts="IP:127.0.0.1,DNS:argocd-redis"))
    route = ("--redis", server.address) if direct else ()
    install(server, "--redis-use-tls")
    assert "not trusted" in complaint(*route)
    assert keys(*route, env={"SSL_CERT_FILE": str(server.authority.certificate)}) == ["here"]
    install(server, *TLS, files=[cluster.authority.certificate])
    assert "not trusted" in complaint(*route, env={"SSL_CERT_FILE": str(server.authority.certificate)})
    install(server, "--redis-use-tls", "--redis-insecure-skip-tls-verify")
    assert keys(*route) == ["here"]
    assert bool(cluster.requests("portforward")) != direct


@pytest.mark.parametrize("direct", [True, False], ids=["direct", "port-forward"])
def test_a_client_certificate_is_presented(install, start_redis, keys, complaint, tmp_path, direct):
    server = holding(start_redis(tls=True, password=REDIS_PASSWORD, hosts="IP:127.0.0.1,DNS:argocd-redis"))
    server.cli("CONFIG", "SET", "tls-auth-clients", "yes")
    route, authority = ("--redis", server.address) if direct else (), server.authority
    certificate, key = authority.issue("client")
    install(server, *TLS, files=[authority.certificate])
    assert complaint(*route)
    install(server, *TLS, *CLIENT, files=[authority.certificate, certificate, key])
    assert keys(*route) == ["here"]
    _, other_key = Authority(tmp_path).issue("client")
    install(server, *TLS, *CLIENT, files=[authority.certificate, certificate, other_key])
    assert "key is unusable" in complaint(*route)


# Every certificate has the common name argocd-redis, which Go does not look at.
@pytest.mark.parametrize("address, hosts, trusted", [
    ("argocd-redis", "IP:127.0.0.1", False),
    ("argocd-redis", "DNS:argocd-redis.argocd.svc,DNS:localhost", False),
    ("argocd-redis.argocd.svc", "DNS:argocd-redis", False),
    ("argocd-redis.argocd.svc", "DNS:argocd-*.argocd.svc", False),
    ("argocd-redis.argocd.svc", "DNS:*.argocd.svc", True)])
def test_the_name_is_the_one_that_the_controller_dials(install, start_redis, keys, complaint, address, hosts,
                                                       trusted):
    server = holding(start_redis(tls=True, password=REDIS_PASSWORD, hosts=hosts))
    install(server, *TLS, f"--redis={address}:6379", files=[server.authority.certificate])
    server.cli("CONFIG", "RESETSTAT")
    if trusted:
        assert keys() == ["here"]
    else:
        assert f"not trusted for {address} " in complaint()
        assert "cmdstat_auth:calls=1," in server.cli("INFO", "commandstats")  # this question's own


def test_many_keys_pass_through_tls_in_the_tunnel(install, start_redis, keys):
    server = start_redis(tls=True, password=REDIS_PASSWORD, hosts="DNS:argocd-redis")
    install(server, *TLS, files=[server.authority.certificate])
    server.cli.load({f"key-{index}-{'x' * 200}": "value" for index in range(5000)})
    assert keys() == server.cli.keys()


@pytest.mark.parametrize("hosts, trusted", [("IP:127.0.0.1", True), ("DNS:ha", False)])
def test_with_tls_the_master_has_the_name_that_a_sentinel_gives(install, start_redis, keys, complaint, hosts,
                                                                trusted):
    master = holding(start_redis(tls=True, password=REDIS_PASSWORD, hosts=hosts))
    sentinel = start_redis(tls=True, authority=master.authority, hosts="DNS:ha", sentinel_of=master)
    argocd = install(master, *TLS, "--sentinel", "ha:26379", "--sentinelmaster", SENTINEL_GROUP,
                     files=[master.authority.certificate])
    add_service(argocd, "ha", 26379, [sentinel])
    argocd.cluster.relay(argocd.pods["ha"][0], master.port, master.port)
    assert keys() == ["here"] if trusted else "not trusted for 127.0.0.1" in complaint()


@pytest.mark.parametrize("variables, cause", [
    ({"REDIS_PASSWORD": f"not-{REDIS_PASSWORD}"}, "wrong password"),
    ({"REDIS_PASSWORD": ""}, "wants a password"),
    ({"REDISDB": "99"}, "cannot select database 99")])
def test_a_refusal_names_its_cause(install, redis, complaint, variables, cause):
    install(redis, **variables)
    assert cause in complaint()


def test_a_forbidden_port_forward_names_what_to_grant(install, redis, complaint, cluster):
    install(redis)
    cluster.deny("pods/portforward")
    assert "grant get and create on pods/portforward" in complaint()


def test_a_redis_that_never_answers_times_out(install, redis, complaint):
    install(redis)
    redis.cli("CLIENT", "PAUSE", 60000)
    assert "no answer within 3s" in complaint("--request-timeout", "3s")
