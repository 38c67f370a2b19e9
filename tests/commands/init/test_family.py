import pytest
import yaml

from tests.support import GitRepo

CI = ".github/workflows/tests.yml"


def files_of(name, checkout="v5", test="pytest", length=100, ignored=""):
    steps = f"      - uses: actions/checkout@{checkout}\n      - run: pip install .\n      - run: {test}\n"
    ruff = f'[tool.ruff]\nline-length = {length}\n\n[tool.ruff.lint]\nselect = ["E", "F"]\n'
    return {
        ".editorconfig": "root = true\n",
        ".github/ISSUE_TEMPLATE/bug.md": f"Report a bug in {name.title()}.\n",
        CI: f"name: Tests\non: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n{steps}",
        ".gitignore": f"__pycache__/\ndist/\n{ignored}",
        "pyproject.toml": f'[project]\nname = "{name}"\n\n{ruff}',
    }


def family(folder, members):
    for name, files in members.items():
        GitRepo(folder / name).commit(files)
    return GitRepo(folder, init=False)


def inferred(folder, members):
    run = family(folder, members).driftgate("init", "--new-hub", "standards", "--from", *members)
    assert run.status == 0, run.err
    hub = GitRepo(folder / "standards", init=False)
    return hub, {entry.pop("path"): entry for entry in yaml.safe_load(hub.read("spec/files.yml"))["baseline"]}


def test_each_file_gets_the_form_that_fits_and_keeps_local_edits(tmp_path):
    members = {
        "blog": files_of("blog"),
        "docs": files_of("docs", checkout="v4"),
        "shop": files_of("shop", test="pytest --slow", length=120, ignored="media/\n"),
    }
    run = family(tmp_path, members).driftgate("init", "--new-hub", "standards", "--from", *members)
    assert run.out.splitlines()[2:9] == [
        ".editorconfig: verbatim",
        ".github/ISSUE_TEMPLATE/bug.md: verbatim, template",
        f"{CI}: merge, pins follow, with edits in shop",
        "    docs: actions/checkout is at v4, which is older than the hub's v5",
        ".gitignore: subset",
        "pyproject.toml: subset, template",
        "    shop: `tool.ruff.line-length` is `120`, and the hub asks for `100`",
    ]
    hub, shop = GitRepo(tmp_path / "standards", init=False), GitRepo(tmp_path / "shop", init=False)
    assert shop.driftgate("lock", "--hub", "../standards").status == 0
    copy = f"templates/{CI.removeprefix('.')}"
    hub.commit({copy: hub.read(copy).replace("@v5", "@v6").replace("install .\n", "install .\n      - run: ruff\n")})
    shop.driftgate("fix", "--write", "--hub", "../standards")
    assert shop.read(CI).endswith("@v6\n      - run: pip install .\n      - run: ruff\n      - run: pytest --slow\n")


def test_clones_without_an_origin_can_be_swept_as_they_stand(tmp_path):
    hub, _ = inferred(tmp_path, {name: files_of(name) for name in ("blog", "shop")})
    run = hub.driftgate("fleet", "--cache", tmp_path / "cache", "--select", "carried")
    assert (run.status, "No problems in 2 repositories." in run.out) == (0, True)


def test_each_line_takes_the_variable_that_all_bear_out(tmp_path):
    def manifest(name, package):
        scripts = {"build": "make docs"}
        return {"package.json": {"name": package, "version": "1.0.0", "repository": f"acme/{name}", "scripts": scripts}}

    hub, _ = inferred(tmp_path, {n: manifest(n, p) for n, p in [("docs", "docs"), ("blog", "blog"), ("shop", "store")]})
    assert yaml.safe_load(hub.read("templates/package.json")) == {
        "name": "{{ repo.package }}",
        "repository": "acme/{{ repo.name }}",
        "scripts": {"build": "make docs"},
    }


def test_what_a_member_lacks_is_reported_and_never_added_unasked(tmp_path):
    policy = {"SECURITY.md": "Write to us.\n"}
    hub, entries = inferred(tmp_path, {"a": policy, "b": {**policy, "ours.md": "b\n"}, "c": {"ours.md": "Other.\n"}})
    assert list(entries) == ["SECURITY.md"]
    run = GitRepo(tmp_path / "c", init=False).driftgate("fix", "--hub", hub)
    assert (run.status, run.out, "These wait for `--approve ID`" in run.err) == (1, "", True)


def test_a_hub_from_one_repository_names_its_owner(repo, tmp_path):
    repo.commit({"README.md": "# Shop\n"})
    repo.git("remote", "add", "origin", "http://127.0.0.1:9/acme/shop.git")
    repo.driftgate("init", "--new-hub", "../made")
    registry = yaml.safe_load((tmp_path / "made/registry/repos.yml").read_text())
    assert registry == {"owner": "acme", "repos": [{"name": "shop", "groundTruthBranch": "main"}]}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--from a b", "goes with `--new-hub DIR`"),
        ("--new-hub hub --from a", "two or more"),
        ("--new-hub hub --from a a", "are both named a"),
        ("--new-hub hub --from a .", ". is not a git repository"),
        ("--new-hub a/hub --from a b", "outside the members"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, words, cause):
    run = family(tmp_path, {"a": {"x": "x"}, "b": {"x": "x"}}).driftgate("init", *words.split())
    assert (run.status, cause in run.err, list(tmp_path.glob("**/hub"))) == (2, True, [])
