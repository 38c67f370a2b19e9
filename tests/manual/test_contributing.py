"""The check that CONTRIBUTING.md shows needs nothing but its own file."""

import json
import os
import re
import shutil
import subprocess
import sys

from tests.support import ROOT, Run, brief
from tests.wheelhouse import source_copy

CHECK = "versions.readme-pin"
HOOK = "-c", "import sys; from driftgate_hooks.main import main; sys.exit(main())"


def test_one_new_file_reaches_the_audit_the_hook_and_the_manual(repo, tmp_path):
    source = source_copy(tmp_path / "source")
    shutil.copytree(ROOT / "tools", source / "tools")
    [code] = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
    (source / "driftgate/checks/versions/readme_pin.py").write_text(code, encoding="utf-8")

    def python(*words):
        environment = {**os.environ, "PYTHONPATH": str(source)}
        done = subprocess.run([sys.executable, *words], cwd=repo, env=environment, capture_output=True, text=True)
        return Run(done.returncode, done.stdout, done.stderr)

    assert python("-m", "tools.index") == (0, "", "")
    repo.commit({"VERSION": "1.1\n", "README.md": "pip install shop==1.1\n"})
    repo.stage({"VERSION": "1.2\n"})
    assert python(*HOOK, "driftgate").verdict == (1, [f"README.md:1 {CHECK}"])
    report = json.loads(python("-m", "driftgate", "audit", "--format", "json").out)
    assert brief(report["findings"]) == [(CHECK, "README.md", 1, "pip install shop==1.1")]
    [sarif] = json.loads(python("-m", "driftgate", "audit", "--format", "sarif").out)["runs"]
    rules = {rule["id"]: rule for rule in sarif["tool"]["driver"]["rules"]}
    assert "an old release" in rules[CHECK]["fullDescription"]["text"]
    assert "shop==1.0" in python("-m", "driftgate", "explain", CHECK).out
