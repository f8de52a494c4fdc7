"""Text from a user's file must not reach a terminal as commands to it."""

import re

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Every error, note, warning and progress message passes through here."""
    return _CONTROL.sub("�", text)


def note(message: str) -> None:
    """A line on standard error."""
    click.echo(printable(message), err=True)
