"""The forms of what `./dev python` generates: options, commands and the types of arguments."""

import keyword
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol, TypeAlias


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: None = None, /) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Path | ArrowStream
Inputs: TypeAlias = Input | Sequence[Input]
Output: TypeAlias = Path | bool
Column: TypeAlias = str | int
Columns: TypeAlias = Column | Iterable[Column] | Mapping[str, str]
Duration: TypeAlias = str | float | timedelta
Quantity: TypeAlias = str | float
Numbers: TypeAlias = str | float | Iterable[float]
Texts: TypeAlias = str | Iterable[str]
Pairs: TypeAlias = Texts | Mapping[str, str]


def argument_name(option_name: str) -> str:
    name = option_name.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


@dataclass(frozen=True)
class Option:
    name: str
    type: str
    positional: bool = False
    repeatable: bool = False
    choices: tuple[str, ...] = ()

    @property
    def argument(self) -> str:
        return argument_name(self.name)


class Command:
    """`main_output` is the option that `-o` stands for, and `ending` that of what it can write."""

    def __init__(self, name: str, main_output: str | None, ending: str, *options: Option) -> None:
        self.name = name
        self.function = name.replace(" ", "_")
        self.main_output = main_output
        self.ending = ending
        self.options = {option.name: option for option in options}
