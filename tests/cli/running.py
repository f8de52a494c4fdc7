"""Runs a command in this process."""

import json

import pytest
from click.testing import CliRunner

from hmmstudio.cli.main import studio


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(
        studio, [str(each) for each in arguments], input=stdin, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout, parse_constant=pytest.fail)
