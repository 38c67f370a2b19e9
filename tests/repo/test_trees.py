import pytest

from driftgate.core.errors import Unreadable
from driftgate.repo.attributes import Attributes
from driftgate.repo.disk import FolderTree, WorkingTree
from driftgate.repo.git import Git, slug_of
from driftgate.repo.ignore import GitIgnore
from driftgate.repo.tree import commit_tree, read_staged

ODD_NAMES = ["a b.md", "-first.md", "caf\u00e9.md", "new\nline.md"]


@pytest.fixture(params=["commit", "index", "working tree", "folder"])
def open_tree(request, repo):
    with Git(str(repo)) as git:
        yield {
            "commit": lambda: commit_tree(git, "HEAD"),
            "index": lambda: read_staged(git).tree,
            "working tree": lambda: WorkingTree(git),
            "folder": lambda: FolderTree(str(repo)),
        }[request.param]


def test_odd_names_are_read(repo, open_tree):
    repo.commit({name: name.encode() for name in ODD_NAMES})
    tree = open_tree()
    assert {path: tree.read(path).decode() for path in tree.files} == {name: name for name in ODD_NAMES}


def test_no_path_leads_out_of_the_repository(repo, open_tree, tmp_path):
    (tmp_path / "secret").write_text("x")
    repo.link("up", "../secret").link("absolute", tmp_path / "secret").link("loop", "loop").link("in", "docs")
    repo.commit({"docs/a.md": "a"})
    tree = open_tree()
    assert tree.real_file("in/../in/a.md") == "docs/a.md"
    for path in "up", "absolute", "loop", "../secret", "/etc/hosts":
        assert tree.opaque(path)
        with pytest.raises(Unreadable):
            tree.read(path)


def test_the_working_tree_is_what_git_would_stage(repo):
    repo.commit({".gitattributes": "*.bat eol=crlf\n", ".gitignore": "out/\n", "a.bat": "a\n", "gone": "x"})
    repo.write({"a.bat": b"b\r\n", "gone": None, "new.txt": b"c\r\n", "out/x": "x"})
    with Git(str(repo)) as git:
        tree = WorkingTree(git)
        assert tree.files == [".gitattributes", ".gitignore", "a.bat", "new.txt"]
        assert (tree.read("a.bat"), tree.read("new.txt")) == (b"b\n", b"c\r\n")


def test_attributes_agree_with_git(repo):
    rules = '[attr]mine text eol=crlf\n* text=auto\n*.png binary\n/top.md -text\ndocs/**/*.md mine\n"a b" eol=lf\n'
    repo.commit({".gitattributes": rules, "docs/.gitattributes": "keep.md !eol\n"})
    attributes = Attributes(FolderTree(str(repo)))
    for path in "x.png", "top.md", "sub/top.md", "docs/a/b.md", "docs/keep.md", "a b":
        rows = (line.split(": ")[1:] for line in repo.git("check-attr", "--all", "--", path).splitlines())
        assert attributes.of(path) == {name: {"set": True, "unset": False}.get(value, value) for name, value in rows}


def test_gitignore_covers_paths_that_do_not_exist(repo):
    repo.write({".gitignore": "build/\n*.log\n", "app/.gitignore": "!keep.log\n"})
    ignore = GitIgnore(FolderTree(str(repo)))
    paths = ["build", "app/build/x.js", "a.log", "app/keep.log", "src"]
    assert [path for path in paths if ignore.ignores(path)] == ["build", "app/build/x.js", "a.log"]


@pytest.mark.parametrize(
    ("url", "slug"),
    [
        ("https://github.com/acme/shop.git", "acme/shop"),
        ("git@github.com:acme/shop", "acme/shop"),
        ("ssh://git@host:22/acme/shop.git/", "acme/shop"),
        ("/srv/acme/shop", None),
        ("file:///srv/acme/shop", None),
        ("C:/acme/shop", None),
    ],
)
def test_the_slug_of_a_remote(url, slug):
    assert slug_of(url) == slug
