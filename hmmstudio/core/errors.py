"""Failures that users can cause, each with a message written for them."""


class StudioError(Exception):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class FileError(StudioError):
    """Bad input that has a place in a file."""

    def __init__(self, file: str, message: str, line: int | None = None) -> None:
        super().__init__(f"{file}: {message}" if line is None else f"{file}, line {line}: {message}")
        self.file, self.line, self.message = file, line, message


class NoPathError(StudioError):
    """The model gives probability zero to every tagging of a sentence."""


class StudioWarning(UserWarning):
    """Something was decided on the user's behalf."""
