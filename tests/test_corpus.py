"""The command that scores the corpus, on a corpus of one repository."""

import subprocess
import sys

from tests.support import ROOT

TEXT = "Use `src/a.py`.\n\nUse `src/b.py`.\n\nUse `lib/c.py`.\n\nUse `src/d.py`.\n\nSee `src/e.py`.\n"


def test_findings_are_held_against_the_labels(repo, tmp_path):
    repo.commit({"AGENTS.md": TEXT, "src/a.py": "a", "src/b.py": "b", "src/d.py": "d", "src/keep.py": ""})
    commit = repo.commit({"src/a.py": None, "src/b.py": None, "src/d.py": None})
    tables = {
        "repositories.tsv": [
            "repository commit part kinds",
            f"acme/shop {commit} tuning all",
            "acme/other 0 held-out all",
        ],
        "references.tsv": [
            "repository path line reference kind label",
            "acme/shop AGENTS.md 1 src/a.py path stale",
            "acme/shop AGENTS.md 5 lib/c.py path stale",
            "acme/shop AGENTS.md 7 src/d.py path unsure",
            "acme/shop AGENTS.md 9 src/e.py path stale",
            "acme/shop AGENTS.md 9 See other stale",
        ],
        "findings.tsv": ["repository check path subject label"],
    }
    for name, rows in tables.items():
        (tmp_path / name).write_text("\n".join(rows).replace(" ", "\t") + "\n")
    command = sys.executable, "-m", "benchmarks.corpus", "--clones", f"{tmp_path}/{{name}}", "--tables", tmp_path
    lines = subprocess.run([*command, "--mistakes"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert set(lines.splitlines()) >= {
        "wrong blocks refs.path outlived acme/shop AGENTS.md:3 src/b.py",
        "missed path no-evidence acme/shop AGENTS.md:5 lib/c.py",
        "Blocking findings right: 1 of 2 (50%), 1 unsure",
        "Advice right: 1 of 1 (100%)",
        "Repositories with a wrong blocking finding: 1 of 1 (100%)",
        "Stale statements reported: 2 of 4 (50%), of which 1 block",
        "    those that name something: 2 of 3 (67%), of which 1 block",
    }


def test_the_replay_counts_the_commits_that_the_hook_blocks(repo, tmp_path):
    repo.commit({"AGENTS.md": TEXT, "src/a.py": "a", "src/b.py": "b"})
    judged = repo.commit({"src/a.py": None})
    repo.commit({"src/f.py": "f"})
    unjudged = repo.commit({"src/b.py": None})
    (tmp_path / "repositories.tsv").write_text(f"repository\tcommit\tpart\tkinds\nacme/shop\t{unjudged}\ttuning\tall\n")
    (tmp_path / "replay.tsv").write_text(f"repository\tcommit\tlabel\nacme/shop\t{judged[:12]}\tright\n")
    options = "--clones", f"{tmp_path}/{{name}}", "--tables", tmp_path, "--commits", "3", "--mistakes"
    command = sys.executable, "-m", "benchmarks.corpus.replay", *options
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert {f"== unjudged: acme/shop {unjudged[:12]}", "Commits: 3, of 1 repositories"} <= set(lines)
    assert "Blocked: 2, 1 right, 1 unjudged" in lines


def test_findings_about_versions_are_counted_by_kind(repo, tmp_path):
    images = dict.fromkeys(("Dockerfile", "Dockerfile.dev"), "FROM golang:1.24\n")
    commit = repo.commit({"go.mod": "module shop\n\ngo 1.25\n", **images})
    rows = f"repository\tcommit\tpart\tkinds\nacme/shop\t{commit}\ttuning\tversions\nacme/other\t0\ttuning\tall\n"
    (tmp_path / "repositories.tsv").write_text(rows)
    labels = "repository\tcheck\tpath\tsubject\tlabel\nacme/shop\tversions.toolchain\tDockerfile\tGo 1.24\tright\n"
    (tmp_path / "findings.tsv").write_text(labels)
    options = "--clones", f"{tmp_path}/{{name}}", "--tables", tmp_path
    command = sys.executable, "-m", "benchmarks.corpus.versions", *options
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert {" ".join(line.split()) for line in lines} >= {
        "blocks versions.toolchain outside-range right in 1 of 2 (50%), 1 unjudged, in 1 repositories",
        "With a group of two places or more: 1 of 1 (100%)",
    }
