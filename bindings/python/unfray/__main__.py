"""The `unfray` command."""

import signal
import sys

from ._native import cli


def main() -> None:
    # Python's own handler would wait for the command to return before it acted on Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(cli(sys.argv))


if __name__ == "__main__":
    main()
