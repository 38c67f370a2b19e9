"""LiveSpec projects that pass everything."""

import json

FEATURE = "specs/features/billing.spec.md"
OUTCOMES = "specs/foundation/outcomes.spec.md"
MAP = """
- [!] The tree follows the map

  **Spec \u2192 Generated File Map:**

  | Source | Generated File(s) | Structural? |
  |---|---|---|
  | PURPOSE.md | AGENTS.md \u00a7 Summary; \u00a7 Goals | No |
  | naming.spec.md | AGENTS.md \u00a7 Names; ctxt/*.md | No |
  | context-architecture.spec.md (this spec) | the whole tree | Always structural |
  | vendors.spec.md | *(none)* | N/A |
  | layout.spec.md | AGENTS.md | No, unless a folder is added |
"""


def spec(
    extra="", requirements="- [!] Each invoice is sent once", *, criticality="CRITICAL", criteria="- [x] Sent once"
):
    head = f"---\ncriticality: {criticality}\nfailure_mode: Invoices go out twice\n{extra}---\n"
    return f"{head}# Title\n\n## Requirements\n\n{requirements}\n\n## Validation\n\n{criteria}\n"


def registry(kind, entries=" []", body="", reviewed="2026-03-02"):
    head = f"store: registry\ntype: {kind}\nschema_version: 2\nlast_reviewed: {reviewed}\nentries:{entries}"
    return f"---\n{head}\n---\n# Registry\n\n---\n\n{body}\n"


def agents(text="Rules."):
    return f"# Agents\n\n> **Generated file** - Do not edit directly.\n\n{text}\n"


SMALL = {
    "PURPOSE.md": "# Shop\n\nCustomers pay once.\n",
    FEATURE: spec(),
    **{f"registries/{name}.md": registry(name) for name in ("decisions", "debt", "security")},
}
PROJECT = {
    **SMALL,
    "AGENTS.md": agents(),
    "ctxt/design.md": agents(),
    "src/billing.py": "def send(): ...\n",
    OUTCOMES: spec(f"derives-from: PURPOSE.md\nsupports:\n  - {FEATURE}\n"),
    FEATURE: spec(f"satisfies:\n  - {OUTCOMES} (Requirement 2: Correct billing)\n"),
    "specs/workspace/context-architecture.spec.md": spec(requirements=MAP),
    **{f"specs/workspace/{name}.spec.md": spec() for name in ("naming", "vendors", "layout")},
}
FRAMEWORK = {
    ".livespec-version": "5.8.0\n",
    ".claude-plugin/plugin.json": {"name": "livespec", "version": "5.8.0"},
    ".claude-plugin/marketplace.json": {"plugins": [{"name": "livespec", "version": "5.8.0"}]},
    "project.yaml": "livespec:\n  version: 5.8.0\n",
    "commands/go.md": "---\nroutes-to: skills/go/SKILL.md\n---\n",
    "skills/go/SKILL.md": "# Go\n",
}


def result(repo, *words, fails=False):
    run = repo.driftgate("specs", *words, "--format", "json")
    assert (run.status, run.err) == (int(fails), ""), run.out
    report = json.loads(run.out)
    assert report["fails"] is fails
    return report


def items(report, title):
    section = next(section for section in report["sections"] if section["title"] == title)
    return [(item["path"], item["text"]) for item in section["items"]]
