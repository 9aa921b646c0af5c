"""What every job shares: timing, running Rust programs, and the rows of the table."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
HEADER = (
    "| Interface | Work | unfray | Compared with | Its time | Speed-up | Target |\n"
    "|---|---|--:|---|--:|--:|---|"
)


@dataclass(frozen=True)
class Options:
    seed: int
    replies: Path | None
    profile: str


@dataclass(frozen=True)
class Row:
    """One comparison. `target` is the least speed-up wanted: 1 / 1.3 for "within 1.3x"."""

    interface: str
    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:.3g}x, {'met' if ratio >= self.target else '**missed**'}"
        speed_up = f"{ratio:.0f}x" if ratio >= 100 else f"{ratio:.3g}x"
        cells = [self.show(self.ours), self.peer, self.show(self.theirs), speed_up, verdict]
        return f"| {self.interface} | {self.work} | {' | '.join(cells)} |"

    def show(self, amount: float) -> str:
        if self.unit != "s":
            return f"{amount:.4g} {self.unit}"
        scale, unit = next(
            (s, u) for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if amount * s >= 1 or s == 1e6
        )
        return f"{amount * scale:.3g} {unit}"


def race(
    *calls: Callable[[Any], object], make: Callable[[], Any] = lambda: None, budget: float = 0.3
) -> list[float]:
    """The least CPU time of each call, in seconds. The calls take turns, so noise hits them alike.

    `make` gives each call a fresh argument, outside the time.
    """

    def once(call: Callable[[Any], object], count: int) -> float:
        arguments = [make() for _ in range(count)]
        start = time.process_time()
        for argument in arguments:
            call(argument)
        return (time.process_time() - start) / count

    best = [once(call, 1) for call in calls]
    spent = list(best)
    for turn in range(200):
        for n, call in enumerate(calls):
            if spent[n] < budget or turn < 2 and best[n] < 1:
                count = max(1, min(1000, int(0.002 / max(best[n], 1e-7))))
                took = once(call, count)
                best[n], spent[n] = min(best[n], took), spent[n] + took * count
    return best


def fresh(text: str) -> Callable[[], str]:
    """Makes copies of `text` that have no cached UTF-8, as a reply from a provider has none."""
    return text.encode().decode


def check(who: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise SystemExit(f"{who} gave a wrong answer")


@cache
def binary(package: str, name: str, profile: str) -> Path:
    """Builds one of the workspace's programs."""
    command = ["cargo", "build", "--quiet", "--profile", profile, "-p", package, "--bin", name]
    if package == "unfray-bench" and name != "bench-extract":
        command += ["--features", "everything"]
    subprocess.run(command, cwd=ROOT, check=True)
    return ROOT / "target" / profile / name


def json_of(*command: str | Path) -> Any:
    """The JSON that a program prints."""
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


@cache
def build_npm_package(options: Options) -> None:
    """Builds the package, and installs its peers."""
    speed = [] if options.profile == "release" else ["--quick"]
    subprocess.run(["node", "bindings/js/scripts/build.js", *speed], cwd=ROOT, check=True)
    install = ["npm", "install", "--silent", "--no-package-lock"]
    subprocess.run(install, cwd=ROOT / "bench" / "js", check=True)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


# A new, small parent keeps our own memory out of the count.
_WATCH = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
nowhere = subprocess.DEVNULL
done = subprocess.run(sys.argv[1:], stdout=nowhere, stderr=nowhere, timeout=60)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([done.returncode, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000])
"""


def usage(command: Sequence[str | Path], statuses: Sequence[int] = (0,)) -> Usage:
    """The CPU time and peak memory of a program, which is given 60 s and 4 GiB."""
    status, seconds, megabytes = json_of(sys.executable, "-S", "-c", _WATCH, *command)
    if status not in statuses:
        raise SystemExit(f"{command} ended with status {status}")
    return Usage(seconds, megabytes)


def process_time(command: Sequence[str | Path]) -> float:
    """The least CPU time of a program, from its start to its end."""
    return min(usage(command).seconds for _ in range(5))
