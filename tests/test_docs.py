"""Runs the Python and console examples of the README and the docs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^(<!-- not run: .*\n)?(`{3,})(\w*).*\n((?:.*\n)*?)\2$", re.MULTILINE)


def blocks(language):
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            if block[3] == language and not block[1]:
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(block[4], id=f"{page.name}:{line}")


@pytest.mark.parametrize("code", list(blocks("python")))
def test_python(code):
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize("session", list(blocks("console")))
def test_console(session):
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, output = re.fullmatch(r"((?:.*\\\n)*.*)\n((?:.*\n)*)", step).groups()
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=ROOT,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert done.stdout.rstrip("\n") == output.rstrip("\n")
