"""acme/shop as a bare repository behind the fake GitHub, with its hub and a person's clone."""

from tests.fake_github import TOKEN
from tests.fake_github.pulls import pulls_of
from tests.support import GitRepo

WORKFLOW = ".github/workflows/ci.yml"
CARRIED, TEXT = "driftgate/main/carried", "driftgate/main/text"
DASHED = "one \u2014 two\n"


class Site:
    def __init__(self, folder, github, url):
        self.github = github
        self.hub = GitRepo(folder / "acme/standards")
        files = {"lint.toml": "level = 1\n", WORKFLOW: "name: one\n"}
        baseline = [{"path": path, "fidelity": "verbatim"} for path in files]
        self.hub.commit({**files, "spec/files.json": {"baseline": baseline}})
        self.config = f"hub: {url}/acme/standards\nselect: [carried, text.ascii, text.spelling]\n"
        self.person = GitRepo(folder / "shop")
        self.person.commit({**files, ".driftgate.yml": self.config})
        self.origin = self.person.clone(folder / "acme/shop", "--bare")
        github.repo.data["git"] = self.origin.path
        self.allow()

    def allow(self, **more):
        self.github.add_token(TOKEN, contents="write", pull_requests="write", issues="write", **more)

    def push(self, files, branch="main", *options):
        """A person's commit."""
        git = self.person.git
        git("fetch", "--quiet", self.origin, branch)
        git("switch", "--quiet", "--detach", "FETCH_HEAD")
        self.person.stage(files).git("commit", "--quiet", *(options or ("-m", "change")))
        git("push", "--quiet", "--force", self.origin, f"HEAD:refs/heads/{branch}")
        return git("rev-parse", "HEAD")

    def converge(self, *words):
        self.github.log.clear()
        return self.person.driftgate("converge", *words)

    def actions(self, *words):
        """What a run that succeeds says of each class."""
        run = self.converge(*words)
        assert (run.status, run.err) == (0, "")
        rows = [line.split() for line in run.out.splitlines()[1:] if not line.startswith((" ", "The"))]
        return {row[0].rstrip(":"): row[1].rstrip(":") for row in rows}

    @property
    def pulls(self):
        return pulls_of(self.github.repo)

    def changes(self, branch, base="main"):
        return self.origin.git("diff", "--name-status", f"{base}...{branch}").replace("\t", " ").splitlines()

    def read(self, branch, path):
        return self.origin.git("show", f"{branch}:{path}")
