#!/usr/bin/env python3
"""Puts run.py's tables, from standard input, into docs/speed.md, and redraws the chart."""

import re
import sys

import chart
from measure import ROOT

TABLE = r"(?:\|.*\n)+"


def main() -> None:
    path = ROOT / "docs/speed.md"
    page = path.read_text(encoding="utf-8")
    for job, table in re.findall(rf"### (\w+)\n\n({TABLE})", sys.stdin.read()):
        before, marker, after = page.partition(f"<!-- {job} -->\n")
        if not marker:
            raise SystemExit(f"docs/speed.md has no place for the job {job}")
        page = before + marker + table + re.sub(f"^{TABLE}", "", after)
    path.write_text(page, encoding="utf-8")
    chart.draw()


if __name__ == "__main__":
    main()
