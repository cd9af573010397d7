"""The program's messages in Python's words: arguments for flags, and frames for their files."""

import re
from collections.abc import Mapping
from typing import Any

from ._declarations import Command, argument_name
from ._errors import DataError, Error, UsageError

# Quoted text is the user's own, and comes first so that it is passed over.
FLAG = re.compile(
    r"""(?<!\w)'[^']*'
    | (?<![\w/.-]) (?:--(?P<name>[a-z][a-z0-9]*(?:-[a-z0-9]+)*)|-o\b)
      (?:[ ](?P<word>'[^']*'|(?!-[-o])[^\s;()]*[^\s;(),.:]))?""",
    re.VERBOSE,
)
PLAINLY_A_VALUE = re.compile(r"[^a-z]|.*[\d=_A-Z-]|all$")


class Wording:
    def __init__(self, command: Command, labels: Mapping[str, str]) -> None:
        """`labels` has what to call each temporary file."""
        self._command = command
        self._labels = labels

    def reword(self, text: str) -> str:
        for path, label in self._labels.items():
            text = text.replace(path, label)
        help_flag = f"`geoshard {self._command.name} --help(-all)?`"
        text = re.sub(help_flag, f"help(geoshard.{self._command.function})", text)
        return FLAG.sub(self._as_argument, text)

    def error(self, line: Mapping[str, Any]) -> Error:
        return (UsageError if line["kind"] == "usage" else DataError)(
            self.reword(line["message"]),
            self.reword(line["hint"]),
            self._labels.get(line["file"], line["file"]),
            line["line"],
            [argument_name(name) for name in line["options"]],
        )

    def _as_argument(self, found: re.Match[str]) -> str:
        option = self._command.options.get(found["name"] or self._command.main_output or "")
        if found[0].startswith("'") or option is None:
            return found[0]
        word = found["word"]
        rest = "" if word is None else f" {word}"
        if option.type == "flag":
            return f"{option.argument}=True{rest}"
        if word is None or not (self._is_value(word, found) or word in option.choices):
            return f"`{option.argument}`{rest}"
        if word.isdecimal() or word.startswith("'"):
            return f"{option.argument}={word}"
        return f"{option.argument}={word!r}"

    @staticmethod
    def _is_value(word: str, found: re.Match[str]) -> bool:
        """A plain word is one only among flags to paste, as in "give --lon x --lat y"."""
        before, after = found.string[: found.start()], found.string[found.end() :]
        is_among_flags = after.startswith(" --") or re.search(r"--\S+ \S+ $", before)
        is_prose = word in ("and", "or", "nor", "with", "without", "needs", "than", "to", "of")
        is_last = after[:1] in ("", ",", ";") or after.startswith((" --", " or "))
        return bool(PLAINLY_A_VALUE.match(word) or (is_among_flags and is_last and not is_prose))
