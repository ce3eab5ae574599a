"""Loaded at the start of Snakemake and its jobs, to strike just before one of their changes to the disk.

Each such moment is appended to the file $MOMENTS, and $FAULT strikes at the one numbered $STRIKE_AT. So a
test picks its moment without a clock.
"""

import os
import signal
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


def fill_disk():
    with suppress(OSError), Path("ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))


# Snakemake leads the process group.
FAULTS = {
    "kill_job": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "kill_snakemake": lambda: os.kill(os.getpgrp(), signal.SIGKILL),
    "kill_all": lambda: os.killpg(0, signal.SIGKILL),
    "ctrl_c": lambda: os.killpg(0, signal.SIGINT),
    "fill_disk": fill_disk,
}


@cache  # Python reads the .pth files of a virtual environment twice
def arm():
    moments = Path(os.environ["MOMENTS"])
    who = "job" if any(word.startswith("sfm.jobs.") for word in sys.orig_argv) else "snakemake"

    def watch(event, arguments):
        changes = event in ("os.rename", "os.remove") or event == "open" and arguments[2] & os.O_CREAT
        if not changes or not any(part in str(arguments[0]) for part in ("results/", ".snakemake/")):
            return
        if event == "os.remove" and not os.path.lexists(arguments[0]):
            return
        with moments.open("a") as file:
            file.write(f"{who}\n")
        if str(len(moments.read_text().split()) - 1) == os.environ.get("STRIKE_AT"):
            FAULTS[os.environ["FAULT"]]()

    # A shell that starts the tests in the background has told them to ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(watch)
