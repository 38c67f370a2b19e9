import subprocess
import sys

import pytest

from driftgate.core.check import CHECKS, definition_of
from tests.support import ROOT
from tools.index import index_text


def test_the_index_is_current():
    assert (ROOT / "driftgate/core/index.py").read_text(encoding="utf-8") == index_text(), "run `make docs`"


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_a_check_has_a_manual_and_lies_in_its_group(check):
    assert check.title and definition_of(check.id).why
    assert check.module.startswith(f"driftgate.checks.{check.group}.")
    assert check.unless is None or check.unless[0] in CHECKS


def test_listing_the_checks_imports_none_of_them():
    code = "import sys; from driftgate.cli.main import main; main(['explain']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "carried.stale" in output
    assert "driftgate.checks" not in output
