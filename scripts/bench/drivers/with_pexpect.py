"""Does one job of the benchmark, and prints the seconds per step."""

import sys
import time

import pexpect


def spawn(*argv: str) -> pexpect.spawn:
    """Start a program with pexpect's sleeps off, and the window that keeps its searches linear."""
    child = pexpect.spawn(argv[0], list(argv[1:]), timeout=300, maxread=65536, searchwindowsize=8192, dimensions=(40, 120))
    child.delaybeforesend = child.delayafterread = None
    child.delayafterclose = child.ptyproc.delayafterclose = 0
    return child


job, steps, file = sys.argv[1], int(sys.argv[2]), sys.argv[3]
began = time.perf_counter()
if job == "flood":
    spawn("cat", file).expect_exact("END-OF-FLOOD", searchwindowsize=None)
elif job == "regex":
    spawn("cat", file).expect(r"[A-Z]+-OF-(FL[O0]+D)")
elif job == "many":
    spawn("cat", file).expect_exact(["END-OF-FLOOD"] + [f"error {i}: missing" for i in range(2, 51)], searchwindowsize=None)
elif job == "trip":
    sed = spawn("sed", "-u", "s/ping/pong/")
    began = time.perf_counter()
    for i in range(steps):
        sed.send(f"ping{i}\n")
        sed.expect_exact(f"pong{i}")
elif job == "spawn":
    for _ in range(steps):
        echo = spawn("echo", "hello")
        echo.expect_exact("hello")
        echo.wait()
        echo.close()
print((time.perf_counter() - began) / steps)
