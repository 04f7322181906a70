#!/usr/bin/env python3
"""Fuzzes LLVM's own passes one after another, and lists the distinct plain miscompilations.

    bench/hunt.py opt OUT --opt opt-16 --newer opt-22 --seconds 1200
    bench/hunt.py opt OUT --opt opt-22 --seconds 3600 [--passes instcombine] [--seeds llvm/test/Transforms]
    bench/hunt.py llc OUT --llc llc-22 --seconds 600

`--seconds` is CPU time, shared among the passes by their weights. Bug reports go into the folder OUT. Each finding is
listed with whether `lli` or `tv run` confirms it, and with what the `--newer` opt makes of it.
"""

from __future__ import annotations

import argparse
import itertools
import json
import resource
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

from planted import cpu_seconds

VALUES = "patterns,arithmetic,control-flow,vectors,float"
MEMORY = "patterns,memory,volatile,atomics,calls,loops"
LOOPS = "loops,vector-loops,calls"
# A pipeline, its weight, and the profiles that it has anything to do with.
PASSES = [
    ("instcombine", 24, f"{VALUES},memory,calls"),
    ("instsimplify", 6, VALUES),
    ("reassociate", 2, VALUES),
    ("aggressive-instcombine,vector-combine", 2, "patterns,vectors,memory"),
    ("correlated-propagation,sccp,bdce", 3, "patterns,control-flow,loops"),
    ("constraint-elimination", 2, "patterns,control-flow,loops"),
    ("simplifycfg<hoist-common-insts;sink-common-insts;switch-to-lookup>", 3, "patterns,control-flow,calls,memory"),
    ("jump-threading", 1, "patterns,control-flow,calls"),
    ("gvn", 3, f"{MEMORY},control-flow"),
    ("newgvn", 2, f"{MEMORY},control-flow"),
    ("early-cse<memssa>", 2, f"{MEMORY},lanes"),
    ("gvn-hoist,gvn-sink,mldst-motion", 1, "patterns,control-flow,calls,memory,lanes"),
    ("memcpyopt,dse,sroa", 2, MEMORY),
    ("nary-reassociate,slsr,separate-const-offset-from-gep,div-rem-pairs,float2int", 2, "patterns,arithmetic,memory"),
    ("slp-vectorizer,scalarizer", 1, "patterns,vectors,vector-loops"),
    ("loop-mssa(licm,loop-rotate,simple-loop-unswitch<nontrivial>)", 1, LOOPS),
    ("loop(indvars,loop-idiom,loop-deletion)", 2, LOOPS),
    ("loop-vectorize", 1, "vector-loops"),
    ("ipsccp,globalopt,deadargelim,cgscc(function-attrs,argpromotion,inline)", 2, "modules"),
]
TRIPLES = ["aarch64", "riscv64", "x86_64"]


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_for(command: list[str], seconds: float, output: Path) -> Any:
    """What `tv --json` prints, if it is interrupted after this much CPU time."""
    with output.open("w") as file, subprocess.Popen([*command, "--json"], stdout=file, stderr=subprocess.DEVNULL) as tv:
        while tv.poll() is None and cpu_seconds(tv.pid) < seconds:
            time.sleep(0.5)
        tv.send_signal(signal.SIGINT)
    return json.loads(output.read_text() or "{}")


def proved(result: Any) -> int:
    return sum(counts["proved"] for counts in result.get("summary", {}).get("by_pass", {}).values())


def with_options(pipeline: str, opt: str) -> str:
    """Later releases stop if one iteration of instcombine reaches no fixed point."""
    lenient = pipeline.replace("instcombine", "instcombine<no-verify-fixpoint>") if pipeline == "instcombine" else pipeline
    probe = subprocess.run([opt, f"-passes={lenient}", "-disable-output"], input=b"", capture_output=True, check=False)
    return lenient if probe.returncode == 0 else pipeline


def under(newer: str, pipeline: str, source: Path, tv: str) -> str:
    opt = [newer, "-S", f"-passes={with_options(pipeline, newer)}", str(source)]
    target = subprocess.run(opt, capture_output=True, check=False).stdout
    check = [tv, "-q", "--assume", "llvm", str(source), "-"]
    status = subprocess.run(check, input=target, capture_output=True, check=False).returncode
    return {0: "right", 1: "wrong"}.get(status, "undecided") + f" in {newer}"


def confirmation(report: Path, function: Any, tv: str) -> str:
    """Whether `lli` tells the sides apart; or else what the interpreter makes of each, given only the arguments."""
    if (report / "main.src.ll").exists():
        return "lli shows it"
    arguments = [given.get("constant") for given in function["counterexample"]["inputs"]]
    if None in arguments:
        return "not run"

    def outcome(side: str) -> str:
        run = [tv, "run", "-q", "--function", function["name"], str(report / f"{side}.ll"), *arguments]
        ran = subprocess.run(run, capture_output=True, text=True, check=False)
        return (ran.stdout.strip().splitlines() or ["fails"])[0].strip()

    return f"source {outcome('src')}; target {outcome('tgt')}"


def hunt_opt(args: argparse.Namespace) -> None:
    passes = [row for row in PASSES if not args.passes or any(name in row[0].split(",") or row[0].startswith(name) for name in args.passes)]
    for number, (pipeline, weight, profiles) in enumerate(passes):
        folder = args.out / f"{number}-{''.join(itertools.takewhile(str.isalpha, pipeline))}"
        command = [args.tv, "fuzz", "--opt", args.opt, "--passes", with_options(pipeline, args.opt), "--jobs", "1"]
        command += ["--seed", str(args.seed), "--time", "864000", "--max-failures", "200", "--assume", "llvm"]
        command += ["--opt-timeout", "10", "--reduce-time", "5"]
        command += ["--profile", profiles, "--report", str(folder), *(["--seeds", args.seeds] if args.seeds else [])]
        result = run_for(command, args.seconds * weight / sum(row[1] for row in passes), folder.with_suffix(".json"))
        print(f"{pipeline}: {proved(result)} proved", flush=True)
        reports = sorted(folder.glob("*/issue.md"), key=lambda issue: int(issue.parent.name.split("-")[0]))
        for issue, function in zip(reports, result.get("functions", [])):
            newer = [under(args.newer, pipeline, issue.parent / "src.ll", args.tv)] if args.newer else []
            print(" ", issue.parent, *newer, confirmation(issue.parent, function, args.tv), sep="  ", flush=True)
        for broken in folder.glob("broken-*.ll"):
            print("  ", broken, flush=True)


def hunt_llc(args: argparse.Namespace) -> None:
    """`tv fuzz` writes the functions, through a pass that only keeps a copy of each module."""
    for turn, triple in enumerate(itertools.cycle(TRIPLES)):
        if spent() >= args.seconds:
            return
        folder = args.out / f"{turn}-{triple}"
        folder.mkdir()
        write = [args.tv, "fuzz", "--command", "tee $(mktemp XXXXXX.ll)", "--seed", str(args.seed + turn), "--cases", "256"]
        subprocess.run([*write, "--profile", "patterns"], cwd=folder, capture_output=True, check=False)
        module = max(folder.glob("*.ll"), key=lambda file: file.stat().st_size)
        lines = module.read_text().splitlines(keepends=True)
        module.write_text("".join(line for line in lines if not line.startswith("target ")))
        command = [args.tv, "llc", str(module), "--llc", args.llc, "--triple", triple, "--jobs", "1", "--timeout", "1"]
        result = run_for([*command, "--report", str(folder / "reports")], args.seconds - spent(), folder / "result.json")
        print(f"{module}: {proved(result)} proved", *result.get("warnings", [])[:1], flush=True)
        for function in result.get("functions", []):
            if function["verdict"] == "refuted":
                print(f"  @{function['name']} after {function['pass']}: {function['reason']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", choices=["opt", "llc"])
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--tv", default="tv", type=lambda name: str(Path(name).resolve()) if "/" in name else name)
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--newer", help="another opt to try each finding on")
    parser.add_argument("--passes", action="append", help="only the pipelines with this pass; repeatable")
    parser.add_argument("--seeds", help="a folder of tests to mutate, beside the profiles")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=3600)
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    (hunt_opt if args.program == "opt" else hunt_llc)(args)
    print(f"{spent():.0f} CPU seconds")


if __name__ == "__main__":
    main()
