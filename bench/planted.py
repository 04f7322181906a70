#!/usr/bin/env python3
"""Measures how soon `tv fuzz`, with no seed file and no profile named, finds the mistakes of examples/planted.

    bench/planted.py --tv target/release/tv [--seeds 5] [--seconds 60] [--each] [--only NAME]

Times are CPU seconds of `tv` and all that it starts, up to the moment when the bug report is written. A report counts
for a mistake if the plugin, with that mistake alone, gets its reduced source wrong. The status is 1 if a mistake is
found for fewer than four seeds in five.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "examples" / "planted" / "Planted.cpp"
MISTAKES = re.findall(r'^    \{"([a-z-]+)", \w+\},$', SOURCE.read_text(), re.MULTILINE)


def cpu_seconds(pid: int) -> float:
    """The time of a process, of the children that it has waited for, and of those that still run."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = [child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]
    except OSError:
        return 0.0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(int(child)) for child in children)


def build(folder: Path) -> Path:
    flags = shlex.split(subprocess.check_output(["llvm-config-22", "--cxxflags"], text=True))
    plugin = folder / "Planted.so"
    subprocess.run(["clang-22", "--driver-mode=g++", "-shared", "-fPIC", *flags, SOURCE, "-o", plugin], check=True)
    return plugin


def shown_by(report: Path, mistakes: list[str], tv: str, plugin: Path) -> list[str]:
    """Those of the mistakes that the report's source shows."""

    def output(mistake: str) -> bytes:
        opt = ["opt-22", "-S", f"-load-pass-plugin={plugin}", f"-passes=planted-{mistake}", str(report / "src.ll")]
        return subprocess.check_output(opt)

    def is_wrong(target: bytes) -> bool:
        check = subprocess.run([tv, "-q", report / "src.ll", "-"], input=target, capture_output=True, check=False)
        return check.returncode == 1

    right = output("none")
    if is_wrong(right):
        sys.exit(f"the plugin is wrong without any mistake on\n{(report / 'src.ll').read_text()}")
    return [mistake for mistake in mistakes if (target := output(mistake)) != right and is_wrong(target)]


def search(passes: str, mistakes: list[str], seed: int, seconds: float, tv: str, plugin: Path) -> dict[str, float]:
    """When each of the mistakes was reported."""
    found: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        command = [tv, "fuzz", "--opt", "opt-22", "--plugin", str(plugin), "--passes", passes, "--seed", str(seed)]
        # The clock is this script's, since a busy machine gives `tv` only a part of each second.
        command += ["--time", "86400", "--max-failures", "200", "--jobs", "1", "--report", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as fuzzer:
            seen: set[Path] = set()
            while len(found) < len(mistakes) and fuzzer.poll() is None:
                time.sleep(0.2)
                reports = {issue.parent for issue in Path(folder).glob("*/issue.md")} - seen
                if (spent := cpu_seconds(fuzzer.pid)) > seconds:
                    break
                fuzzer.send_signal(signal.SIGSTOP)
                try:
                    for report in reports:
                        missing = [mistake for mistake in mistakes if mistake not in found]
                        found.update(dict.fromkeys(shown_by(report, missing, tv, plugin), spent))
                finally:
                    fuzzer.send_signal(signal.SIGCONT)
                seen |= reports
            fuzzer.terminate()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tv", default="tv")
    parser.add_argument("--plugin", type=Path, help="the plugin, if it is built already")
    parser.add_argument("--seeds", type=int, default=5, help="how many seeds to try")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60, help="the CPU time of one run")
    parser.add_argument("--each", action="store_true", help="a run for each mistake, in place of one for all")
    parser.add_argument("--only", action="append", choices=MISTAKES, help="look for this mistake; repeatable")
    args = parser.parse_args()

    mistakes: list[str] = args.only or MISTAKES
    runs = [(f"planted-{mistake}", [mistake]) for mistake in mistakes] if args.each else [("planted", mistakes)]
    with tempfile.TemporaryDirectory() as folder:
        plugin = args.plugin.resolve() if args.plugin else build(Path(folder))
        results = [
            {name: at for run in runs for name, at in search(*run, seed, args.seconds, args.tv, plugin).items()}
            for seed in range(args.first_seed, args.first_seed + args.seeds)
        ]
    counts = {mistake: sum(mistake in found for found in results) for mistake in mistakes}
    for mistake, count in counts.items():
        times = "".join(f"{found[mistake]:7.1f}" if mistake in found else "      -" for found in results)
        print(f"{mistake:15} {count} of {args.seeds} {times}")
    sys.exit(any(5 * count < 4 * args.seeds for count in counts.values()))


if __name__ == "__main__":
    main()
