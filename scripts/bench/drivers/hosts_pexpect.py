"""Does one job on servers, and prints its seconds. The second argument is ssh's configuration."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pexpect

job, config = sys.argv[1:]


def login(prompt: str = "[DONE]") -> pexpect.spawn:
    """Log in with pexpect's sleeps off, and set a prompt that no output has, as pxssh does."""
    child = pexpect.spawn("ssh", ["-F", config, "-t", "testhost"], timeout=60, maxread=65536, use_poll=True)
    child.delaybeforesend = child.delayafterread = None
    child.delayafterclose = child.ptyproc.delayafterclose = 0
    child.expect(r"[$#] $")
    child.sendline(f"bind 'set enable-bracketed-paste off'; PS1='{prompt[:-2]}''{prompt[-2:]}'")
    child.expect_exact("DONE]")
    return child


def reply(child: pexpect.spawn, command: str, prompt: str = "[DONE]") -> bytes:
    """Return what comes between a command's echo and the prompt."""
    child.sendline(command)
    child.expect_exact(prompt)
    return child.before.split(b"\n", 1)[1].replace(b"\r\n", b"\n")


def run(child: pexpect.spawn, command: str) -> tuple[bytes, int]:
    """Return a command's output and status."""
    if job == "prompted":
        output, _, status = reply(child, command, " DONE]").rpartition(b"[")
        return output, int(status)
    return reply(child, command), int(reply(child, "echo $?"))


def visit(_: int) -> None:
    """Do the job of one host."""
    child = login()
    assert run(child, "sleep 1; echo up") == (b"up\n", 0)
    child.close()


shell = None if job == "hosts" else login("[$? DONE]" if job == "prompted" else "[DONE]")
began = time.perf_counter()
if job == "hosts":
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(visit, range(50)))
elif job == "large":
    assert len(run(shell, "cat ~/large")[0]) >= 3400000
else:
    for i in range(1, 31):
        assert run(shell, f"echo line {i}; test {i} = 7") == (b"line %d\n" % i, int(i != 7))
print(time.perf_counter() - began)
