"""The parts of a merge's result."""

from typing import NamedTuple


class Seam(NamedTuple):
    """The place where one chunk meets the text before it."""

    chunk: int
    """The index of the chunk that starts here."""
    offset: int
    """The index in the merged text at which that chunk's part starts."""
    rule: str
    """The rule that settled the join: the last of `rules`, or `plain`."""
    rules: list[str]
    """Every rule that changed something, in order."""
    removed: str
    """What was taken off the end of the text, followed by what was dropped from the chunk."""
    inserted: str
    """The separator that was put in, followed by any closing fence that was rewritten."""
    doubtful: bool
    """Whether the seam has another likely reading, so that the text may be wrong here."""


class Open(NamedTuple):
    """Something that has begun and not ended, such as a `code-block` or a `json-array`."""

    kind: str
    offset: int


class Edit(NamedTuple):
    """A change to the text that was shown: remove `take_back` from its end, then add `append`."""

    take_back: str
    append: str

    def apply(self, shown: str) -> str:
        """`shown`, the result of all earlier edits, with this one made."""
        return shown.removesuffix(self.take_back) + self.append
