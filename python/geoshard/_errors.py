"""What a call raises and warns of."""

from collections.abc import Sequence


class Error(Exception):
    """A call failed, and wrote nothing.

    Attributes:
        message: The cause.
        hint: What to try next; may be empty.
        file: The file at fault, or a frame as "<source frame>"; else None.
        line: Its line, or the row of a frame or binary file, counted from 1; else None.
        arguments: The arguments that the message and the hint name.
    """

    def __init__(
        self,
        message: str,
        hint: str = "",
        file: str | None = None,
        line: int | None = None,
        arguments: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line
        self.arguments = list(arguments)

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class UsageError(Error, ValueError):
    """The arguments are wrong, whatever the data holds."""


class DataError(Error):
    """The data is at fault, or the job failed as it ran."""


class GeoshardWarning(UserWarning):
    """The answer is right, but may not be what was wanted."""
