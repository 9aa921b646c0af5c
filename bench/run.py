#!/usr/bin/env python3
"""Times unfray beside its peers, checks every answer, and prints ratios from this one run.

It installs unfray and the peers into .tools/bench first. Each file in jobs/ is a job.
"""

import argparse
import importlib
import os
import subprocess
import sys
from pathlib import Path

from measure import HEADER, ROOT, Options

VENV = ROOT / ".tools" / "bench"
JOBS = sorted(path.stem for path in (Path(__file__).parent / "jobs").glob("*.py"))


def install_and_restart() -> None:
    python = str(VENV / "bin" / "python")
    if not VENV.exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    pip = [python, "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--requirement", ROOT / "bench" / "requirements.txt", ROOT], check=True)
    os.execv(python, [python, *sys.argv, "--installed"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--seed", type=int, default=0, help="varies the generated inputs")
    parser.add_argument("--replies", type=Path, help="a folder of replies: .txt, or .jsonl cases")
    parser.add_argument("--profile", default="release", help="the cargo profile of Rust programs")
    parser.add_argument("--installed", action="store_true", help="use this Python as it is")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not args.installed:
        install_and_restart()
    for name in args.jobs or JOBS:
        print(f"\n### {name}\n\n{HEADER}", flush=True)
        job = importlib.import_module(f"jobs.{name}")
        for row in job.run(Options(args.seed, args.replies, args.profile)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
