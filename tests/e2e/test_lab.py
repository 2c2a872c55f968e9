"""The lab itself: if this fails, no other test in the lab means anything."""
import json
import subprocess

import pytest

from support.lab import SHARED_LAB, output_of

LAB_OPTIONS = SHARED_LAB


@pytest.mark.parametrize("lab", [{}, {"argocd": "2.12.3", "dynamic": True}], ids=str, indirect=True)
def test_lab_runs_a_sharded_argocd(lab):
    apps = lab.app_names()
    assert apps == [f"app-{index:04d}" for index in range(8)]
    assert len(lab.truth()) == 2
    lab.wait_until(lambda: sorted(app for pod in lab.truth().values() for app in pod["apps"]) == apps)
    assert any(key.startswith("mfst|") and "|app-0002|" in key for key in lab.redis.keys())

    laptops = [subprocess.Popen([*lab.laptop, "kubectl", "get", "--raw", "/readyz"], stdout=subprocess.PIPE)
               for _ in range(6)]
    assert [laptop.communicate()[0] for laptop in laptops] == [b"ok"] * 6
    redis_address = lab.get("service", "argocd-redis")["spec"]["clusterIP"]
    route = subprocess.run([*lab.laptop, "ip", "route", "get", redis_address], capture_output=True, text=True)
    assert "unreachable" in route.stderr

    kubectl = output_of([*lab.exec, "which", "kubectl"]).strip()
    review = json.loads(output_of([*lab.pod, kubectl, "--cache-dir=", "auth", "whoami", "-o", "json"]))
    assert review["status"]["userInfo"]["username"].endswith(":argocd:argocd-application-controller")
    assert "log_path" in output_of([*lab.pod, "printenv", "ASAN_OPTIONS"])

    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "new"}}
    revision = lab.commit({"app-0002/new.json": json.dumps(config_map)})
    lab.kubectl("annotate", "application", "app-0002", "--overwrite", "argocd.argoproj.io/refresh=normal")
    lab.wait_until(lambda: lab.get("application", "app-0002")["status"]["sync"].get("revision") == revision)
    for millis, replicas in (600, 6), (200, 2):
        lab.kubectl("-n", "shop", "annotate", "deploy", "web", "--overwrite", f"lab.test/cpu-millis={millis}")
        lab.wait_until(lambda: lab.get("-n", "shop", "hpa", "web")["status"]["desiredReplicas"] == replicas)
