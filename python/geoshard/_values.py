"""Python values as the words of a command line."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal

from ._declarations import Option
from ._errors import UsageError


def wrong_value(option: Option, wanted: str, value: object, hint: str = "") -> UsageError:
    message = f"{option.argument} takes {wanted}, not {type(value).__name__}"
    return UsageError(message, hint, arguments=[option.argument])


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def text_of(option: Option, value: object) -> str:
    if isinstance(value, bool):
        raise wrong_value(option, "a value", value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, timedelta):
        return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6).normalize():f}s"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple | set | Mapping):
        raise wrong_value(option, "single values", value)
    return str(value)


def texts_of(option: Option, value: object) -> list[str]:
    """What to give the option, once for each text. A flag that is set has one, which is empty."""
    if option.type == "flag":
        if value not in (True, False):
            raise wrong_value(option, "True or False", value)
        return [""] if value else []
    if isinstance(value, Mapping):
        texts = [f"{key}={text_of(option, item)}" for key, item in value.items()]
    elif isinstance(value, Iterable) and not isinstance(value, str):
        texts = [text_of(option, item) for item in value]
    else:
        texts = [text_of(option, value)]
    return texts if option.repeatable else [",".join(texts)]


def command_line(options: Mapping[str, Option], given: Mapping[str, list[str]]) -> list[str]:
    """No value can pass for a flag, whatever it starts with."""
    flags: list[str] = []
    positionals: list[str] = []
    lacking = ""  # A later argument would move into its place.
    for name, option in options.items():
        if option.positional and name not in given:
            lacking = option.argument
        for text in given.get(name, ()):
            if option.positional:
                if lacking:
                    raise UsageError(f"{lacking} is missing", arguments=[lacking])
                positionals.append(text)
            elif option.type == "flag":
                flags.append(f"--{name}")
            elif text:
                flags.append(f"--{name}={text}")
            else:
                raise UsageError(f"{option.argument} is empty", arguments=[option.argument])
    return [*flags, "--", *positionals] if positionals else flags
