#!/usr/bin/env python3
"""Compares tv with Alive2 on a corpus, case by case on one core, and prints a table.

A corpus is a folder of suites. A suite has cases (NAME.ll, or NAME.src.ll with NAME.tgt.ll, or the same in .mir) and a
tab-separated cases.tsv with the columns name, expect (valid, invalid or presumed) and flags. Without --alive-tv, Alive2's
verdicts and seconds come from the optional columns peer and peer_s.
"""

from __future__ import annotations

import argparse
import csv
import os
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import cactus
import graphlib
from measure import markdown_table, measure, mebibytes, tv_verdict, use_one_core

ALIVE_GAVE_UP = ("Timeout", "Out of memory", "SMT Error", "Couldn't prove")
LABEL = re.compile(r'''^define |^\s*("[^"]*"|[-\w.$]+):|label %("[^"]*"|[-\w.$]+)''', re.MULTILINE)


@dataclass
class Result:
    verdict: str
    seconds: float
    peak_bytes: int | None = None


@dataclass
class Case:
    expect: str
    tv: Result
    peer: Result | None
    has_loop: bool

    def is_right(self, result: Result | None) -> bool:
        right = ("refuted",) if self.expect == "invalid" else ("proved", "bounded")
        return result is not None and result.verdict in right

    def is_wrong(self, result: Result) -> bool:
        return (self.expect, result.verdict) in (("invalid", "proved"), ("valid", "refuted"))


def files_of(suite: Path, name: str) -> list[str]:
    for endings in ([".ll"], [".src.ll", ".tgt.ll"], [".src.mir", ".tgt.mir"]):
        if (suite / (name + endings[0])).exists():
            return [str(suite / (name + ending)) for ending in endings]
    sys.exit(f"{suite} has no file for the case {name}")


def has_loop(text: str) -> bool:
    """Whether the blocks of some function form a cycle."""
    functions: list[dict[str, set[str]]] = [{}]
    block = ""
    for defined, used in LABEL.findall(text):
        if used:
            functions[-1].setdefault(block, set()).add(used)
        else:
            block = defined
            if not defined:
                functions.append({})
    try:
        for successors in functions:
            graphlib.TopologicalSorter(successors).prepare()
    except graphlib.CycleError:
        return True
    return False


def run_tv(args: argparse.Namespace, flags: list[str], files: list[str]) -> Result:
    run = measure([args.tv, "--json", "--jobs=1", f"--timeout={args.timeout}", *flags, *files], 3 * args.timeout + 5)
    return Result(tv_verdict(run.output), run.seconds, run.peak_bytes)


def run_alive(args: argparse.Namespace, flags: list[str], files: list[str]) -> Result:
    command = [args.alive_tv, f"--smt-to={round(args.timeout * 1000)}"]
    command += [f"--disable-{kind}-input" for kind in ("undef", "poison") if f"--no-{kind}-input" in flags]
    if "--unroll" in flags:
        command += [f"--{side}-unroll={flags[flags.index('--unroll') + 1]}" for side in ("src", "tgt")]
    environment = {**os.environ, "LD_PRELOAD": str(args.z3.resolve())} if args.z3 else None
    run = measure(command + files, 2 * args.timeout, environment)
    errors = [line.partition("ERROR: ")[2] for line in run.output.splitlines() if "ERROR: " in line]
    if run.seconds >= 2 * args.timeout or any(error.startswith(ALIVE_GAVE_UP) for error in errors):
        verdict = "unknown"
    elif "doesn't verify" in run.output and not any("Unsupported" in error for error in errors):
        verdict = "refuted"
    else:
        verdict = "bounded" if "seems to be correct" in run.output and not errors else "unsupported"
    return Result(verdict, run.seconds, run.peak_bytes)


def run_suite(suite: Path, args: argparse.Namespace) -> list[Case]:
    with open(suite / "cases.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))[:: args.every]
    print(f"{suite.name}: {len(rows)} cases", file=sys.stderr)
    cases = []
    for row in rows:
        flags, files = (row.get("flags") or "").split(), files_of(suite, row["name"])
        recorded = Result(row["peer"], float(row["peer_s"])) if row.get("peer") else None
        peer = run_alive(args, flags, files) if args.alive_tv else recorded
        loops = has_loop(Path(files[0]).read_text(errors="replace"))
        cases.append(Case(row["expect"], run_tv(args, flags, files), peer, loops))
    return cases


def summary_row(name: str, cases: list[Case], timeout: float) -> list[str]:
    def cost(case: Case) -> float:
        return case.tv.seconds if case.is_right(case.tv) else max(case.tv.seconds, timeout)

    def both(ours: str, theirs: str) -> str:
        return f"{ours} / {theirs if peers else '-'}"

    def peak(results: list[Result]) -> str:
        sizes = [result.peak_bytes for result in results if result.peak_bytes]
        return mebibytes(max(sizes)) if sizes else "-"

    ours, peers = [case.tv for case in cases], [case.peer for case in cases if case.peer]
    ratios = [case.peer.seconds / cost(case) for case in cases if case.peer and case.is_right(case.peer)]
    hard = [case for case in cases if case.peer and case.peer.verdict == "unknown"]
    looping = [case for case in cases if case.has_loop and case.expect != "invalid" and case.is_right(case.tv)]
    return [
        name,
        str(len(cases)),
        both(str(sum(case.is_right(case.tv) for case in cases)), str(sum(case.is_right(case.peer) for case in cases))),
        str(sum(case.is_wrong(case.tv) for case in cases)),
        f"{statistics.geometric_mean(ratios):.1f}" if ratios else "-",
        both(f"{sum(result.seconds for result in ours):.1f} s", f"{sum(result.seconds for result in peers):.1f} s"),
        both(peak(ours), peak(peers)),
        f"{sum(case.is_right(case.tv) for case in hard)} of {len(hard)}",
        f"{sum(case.tv.verdict == 'proved' for case in looping)} of {len(looping)}",
    ]


def decided_times(cases: list[Case]) -> cactus.Times:
    return {
        "tv": [case.tv.seconds for case in cases if case.is_right(case.tv)],
        "Alive2": [case.peer.seconds for case in cases if case.peer and case.is_right(case.peer)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("suites", nargs="*", help="default: all")
    parser.add_argument("--tv", default="target/release/tv")
    parser.add_argument("--alive-tv", metavar="PATH", help="run this beside tv, instead of using recorded times")
    parser.add_argument("--z3", type=Path, metavar="LIBRARY", help="make both tools load this Z3 library")
    parser.add_argument("--timeout", type=float, default=10, metavar="SECONDS")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="write a cactus plot as SVG")
    args = parser.parse_intermixed_args()

    suites = [args.corpus / name for name in args.suites] or sorted(path.parent for path in args.corpus.glob("*/cases.tsv"))
    if not suites or not all((suite / "cases.tsv").is_file() for suite in suites):
        parser.error(f"{args.corpus} has no such suite with a cases.tsv")
    for program in filter(None, (args.tv, args.alive_tv)):
        if not os.access(program, os.X_OK):
            parser.error(f"cannot run {program}")
    if args.z3:
        os.environ["TV_Z3"] = str(args.z3.resolve())
    use_one_core()

    results = {suite.name: cases for suite in suites if (cases := run_suite(suite, args))}
    titles = ["Suite", "Cases", "Decided", "Wrong", "Speed-up", "Total time", "Peak memory", "Alive2's unknowns", "Loops proved"]
    print(markdown_table(titles, [summary_row(name, cases, args.timeout) for name, cases in results.items()]))
    print(f"\nPairs of figures are tv / Alive2 ({'run side by side' if args.alive_tv else 'as recorded in the corpus'}).")
    print("Decided counts right verdicts; wrong counts tv's. The speed-up is the geometric mean over the cases that Alive2")
    print(f"gets right, where one that tv does not costs the whole timeout of {args.timeout:g} s. The last two columns")
    print("count the cases that tv decides where Alive2 gives up, and the accepted pairs with loops that are not only bounded.")
    if args.plot:
        panels = {name: (len(cases), decided_times(cases)) for name, cases in results.items()}
        args.plot.write_text(cactus.plot(panels, args.timeout))


if __name__ == "__main__":
    main()
