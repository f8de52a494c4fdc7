"""Failures that users can cause, each with a message written for them."""


class StudioError(Exception):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class FileError(StudioError):
    """Bad input that has a place in a file."""

    def __init__(self, file: str, message: str, line: int | None = None) -> None:
        place = file
        if line is not None:
            place += f", line {line}"
        super().__init__(f"{place}: {message}")
        self.file = file
        self.line = line
        self.message = message


class NoPathError(StudioError):
    """The model gives probability zero to every tagging of a sentence."""


class StudioWarning(UserWarning):
    """Something was decided on the user's behalf."""
