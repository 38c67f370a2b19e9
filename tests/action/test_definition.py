"""action.yml and the example workflows, as files."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from tests.support import ROOT

TEXT = (ROOT / "action.yml").read_text()
ACTION = yaml.safe_load(TEXT)
EXAMPLES = sorted((ROOT / "examples/workflows").glob("*.yml"))


def assert_passes(tool, *words):
    done = subprocess.run([shutil.which(tool, path=sysconfig.get_path("scripts")), *words], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_zizmor_finds_nothing():
    assert_passes("zizmor", "--offline", "--strict-collection", "--persona=pedantic", ROOT / "action.yml", *EXAMPLES)


def test_the_files_match_their_schemas():
    assert_passes("check-jsonschema", "--builtin-schema", "vendor.github-actions", ROOT / "action.yml")
    assert_passes("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *EXAMPLES)


def test_each_input_reaches_its_variable_and_no_script_holds_an_expression():
    tokens = {"token": "GITHUB_TOKEN", "admin-token": "DRIFTGATE_ADMIN_TOKEN", "hub-token": "DRIFTGATE_HUB_TOKEN"}
    expected = {tokens.get(n, "DRIFTGATE_INPUT_" + n.upper().replace("-", "_")): n for n in ACTION["inputs"]}
    assert dict(re.findall(r"(\w+): \$\{\{ inputs\.(\S+) }}", TEXT)) == expected
    assert ["${{" in step["run"] for step in ACTION["runs"]["steps"]] == [False, False]


def test_each_output_comes_from_the_step_output_of_its_name():
    assert re.findall(r"steps\.run\.outputs\.(\S+)", TEXT) == list(ACTION["outputs"])
    assert [step["id"] for step in ACTION["runs"]["steps"]] == ["install", "run"]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_a_runner_without_python_is_told_what_to_do(tmp_path):
    (tmp_path / "mktemp").symlink_to(shutil.which("mktemp"))
    environment = {"PATH": tmp_path, "RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT}
    done = subprocess.run([shutil.which("bash"), ROOT / "action/install.sh"], env=environment, capture_output=True)
    assert done.returncode == 2
    assert done.stdout.endswith(b"run actions/setup-python first\n")


def test_the_install_script_keeps_its_line_ends_where_git_converts_them(repo, tmp_path):
    repo.commit({name: (ROOT / name).read_bytes() for name in (".gitattributes", "action/install.sh")})
    on_windows = repo.clone(tmp_path / "windows", "--config", "core.autocrlf=true")
    assert b"\r" not in (on_windows.path / "action/install.sh").read_bytes()
