"""Runs one command on one core, and measures its time and memory."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass

WORST_FIRST = ("refuted", "unsupported", "unknown", "bounded", "proved")


@dataclass
class Measurement:
    output: str
    seconds: float
    cpu_seconds: float
    # The kernel never reports less than this script itself holds, which is some 15 MiB.
    peak_bytes: int


def use_one_core() -> None:
    """Pins this process, and so every process that it starts."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def measure(command: list[str], limit: float, environment: dict[str, str] | None = None) -> Measurement:
    """Runs the command, and kills it after `limit` seconds."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment)
        killer = threading.Timer(limit, os.kill, (child.pid, signal.SIGKILL))
        killer.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        killer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Measurement(text, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def tv_verdict(output: str) -> str:
    """The worst verdict in what `tv --json` printed, or `failed`."""
    for line in output.splitlines():
        if line.startswith("{"):
            verdicts = {function["verdict"] for function in json.loads(line)["functions"]}
            return next((verdict for verdict in WORST_FIRST if verdict in verdicts), "failed")
    return "failed"


def markdown_table(titles: list[str], rows: list[list[str]]) -> str:
    lines = [titles, ["---"] + ["---:"] * (len(titles) - 1), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def mebibytes(size: int) -> str:
    return f"{size / 2**20:.0f} MiB"
