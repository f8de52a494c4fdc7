"""`python -m tests.formats.write_schema` records the present schema of model and project files."""

import json
from pathlib import Path

import msgspec

from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.models.registry import RECORDS
from hmmstudio.core.storage import models
from hmmstudio.workspace import projects
from hmmstudio.workspace.project_records import ProjectRecord

RECORDED = Path(__file__).with_name("schema.json")
RELEASED = {"model": 1, "project": 1}  # raise these with each release


def array_schema(_):
    return {"type": "string", "pattern": r"\.npy$"}


def without_prose(value):
    if isinstance(value, dict) and value.get("type") == "object":
        return {key: each for key, each in value.items() if key not in ("description", "title")}
    return value


def schema():
    _, records = msgspec.json.schema_components(
        [ProjectRecord[ModelRecord], *RECORDS.values()], schema_hook=array_schema
    )
    versions = {each.name: each.version for each in (models.FORMAT, projects.FORMAT)}
    return json.loads(
        json.dumps(
            {"versions": versions, "$defs": {name: without_prose(records[name]) for name in sorted(records)}}
        )
    )


if __name__ == "__main__":
    present = schema()
    if present["versions"] == RELEASED:
        raise SystemExit(
            "These versions are released. Add a migration to the format that changed, and then run this."
        )
    lines = [f"    {json.dumps(name)}: {json.dumps(record)}" for name, record in present["$defs"].items()]
    RECORDED.write_text(
        f'{{\n  "versions": {json.dumps(present["versions"])},\n  "$defs": {{\n'
        + ",\n".join(lines)
        + "\n  }\n}\n"
    )
