"""The lab's hosts: a bridge, on which each pod and the laptop has a network namespace of its own."""
import shlex
import subprocess

from .layout import HOST_IP, LAPTOP_IP, LAPTOP_NETWORK, MAX_CLUSTERS, NAMESPACE, SERVICES, STATE

LOCALHOST = "127.0.0.1 localhost\n"


def use_hosts(name):
    """Shell commands that make a mount namespace resolve only the names in one of the lab's files."""
    state = shlex.quote(str(STATE))
    return f"mount --bind {state}/{name} /etc/hosts; mount --bind {state}/resolv.conf /etc/resolv.conf"


def plug_in(link, *addresses):
    """Shell commands that join a new network namespace to the bridge.

    The hardware address follows from the last address, so a Service's next pod needs no new ARP entry.
    """
    hardware = ":".join(f"{int(byte):02x}" for byte in addresses[-1].split("/")[0].split("."))
    return "; ".join([f"ip link add eth0 address 02:00:{hardware} type veth peer name {link} netns 1",
                      f"nsenter -t 1 -n ip link set {link} master br0 up",
                      *(f"ip addr add {address} dev eth0" for address in addresses),
                      "ip link set eth0 up", "ip link set lo up"])


def write_hosts():
    hosts = [f"{HOST_IP} kubernetes.default.svc"]
    hosts += [f"{HOST_IP} cluster-{index:03d}.lab.test" for index in range(MAX_CLUSTERS)]
    for name, address in SERVICES.items():
        qualified = f"{name}.{NAMESPACE}"
        hosts.append(f"{address} {name} {qualified} {qualified}.svc {qualified}.svc.cluster.local")
    (STATE / "hosts").write_text(LOCALHOST + "\n".join(hosts) + "\n")
    (STATE / "laptop-hosts").write_text(LOCALHOST)
    (STATE / "resolv.conf").write_text("nameserver 127.0.0.1\n")


def start():
    write_hosts()
    subprocess.run(["sh", "-ec", f"""
        ip link set lo up; ip link add br0 address 02:00:00:00:00:01 type bridge
        ip addr add {HOST_IP}/15 dev br0; ip link set br0 up; {use_hosts("hosts")}"""], check=True)
    # There is one laptop, made here, so that commands which start together have nothing to race for.
    LAPTOP_NETWORK.touch()
    wiring = f"{plug_in('laptop', f'{LAPTOP_IP}/32')}; ip route add {HOST_IP} dev eth0"
    subprocess.run(["unshare", f"--net={LAPTOP_NETWORK}", "sh", "-ec", wiring], check=True)
