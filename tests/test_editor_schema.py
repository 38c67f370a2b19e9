import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.repo.settings import SCHEMA, parse_settings
from tests.support import ROOT
from tools.editor_schema import schema_text

VALIDATOR = Draft7Validator(json.loads(schema_text()))


def test_the_committed_schema_is_current_and_well_formed():
    assert (ROOT / "driftgate.schema.json").read_text(encoding="utf-8") == schema_text(), "run `make docs`"
    Draft7Validator.check_schema(VALIDATOR.schema)


def test_every_config_in_the_docs_validates():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    blocks = [text for page in pages for text in re.findall(r"(?ms)^```yaml\n(.*?)^```", page.read_text("utf-8"))]
    blocks.append((ROOT / "examples/hub/spec/driftgate.yml").read_text("utf-8"))
    examples = [yaml.safe_load(text) for text in blocks if not text.startswith(("# spec/", "# registry/"))]
    configs = [data for data in examples if isinstance(data, dict) and data.keys() & SCHEMA["properties"].keys()]
    assert len(configs) >= 10
    assert [error.message for config in configs for error in VALIDATOR.iter_errors(config)] == []


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("", True),
        ("ignore:\ntext: {locale: null}", True),
        ("hub-ref: 1.10", True),
        ("select: [text, refs.path, hub.docker.cache]", True),
        ("workflows: {scenarios: [{id: a, event: push, expect: {a.yml: runs, b.yml: {test: skips}}}]}", True),
        ("workflows: {scenarios: [{id: a, event: push, expect: {a.yml: walks}}]}", False),
        ("version: 2", False),
        ("exclud: [a]", False),
        ("select: [text.asci]", False),
        ("text: {locale: fr}", False),
        ("versions: [{source: {key: a}, mirrors: []}]", False),
    ],
)
def test_the_schema_and_driftgate_agree(text, valid):
    try:
        accepted = parse_settings(Document(".driftgate.yml", text.encode())) is not None
    except Unreadable:
        accepted = False
    assert (VALIDATOR.is_valid(yaml.safe_load(text)), accepted) == (valid, valid)
