"""The costs, from the logs of real controllers."""
import pytest

from support.answers import answer
from support.manifests import CONTROLLER

LAB_OPTIONS = {"replicas": 2, "clusters": 2, "apps": 4}
REFRESH = "argocd.argoproj.io/refresh"


def restart_with(lab, log_format):
    lab.kubectl("set", "env", f"sts/{CONTROLLER}", f"ARGOCD_APPLICATION_CONTROLLER_LOGFORMAT={log_format}")
    lab.kubectl("rollout", "status", f"sts/{CONTROLLER}")


def refresh(lab, app):
    lab.kubectl("annotate", "application", app, f"{REFRESH}=hard")
    lab.wait_until(lambda: REFRESH not in lab.get("application", app)["metadata"].get("annotations", {}))


@pytest.mark.parametrize("log_format, sign, app", [("json", '"level":"info"', "app-0002"),
                                                   ("text", " level=info ", "app-0003")])
def test_the_app_that_is_refreshed_in_a_loop_heads_the_costs(lab, run, log_format, sign, app):
    restart_with(lab, log_format)
    assert sign in lab.kubectl("logs", f"{CONTROLLER}-0", "--tail=20")

    def heads_the_costs(place):
        for _ in range(3):
            refresh(lab, app)
        first = answer(run("costs", "-o", "json", via=place))["costs"][0]
        return (first["name"], first["wokenBy"]) == (app, "hard refresh") and first["reconciles"] >= 3

    lab.wait_until(lambda: heads_the_costs(lab.laptop))
    lab.wait_until(lambda: heads_the_costs(lab.pod))
