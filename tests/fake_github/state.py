"""What the fake remembers."""

from typing import NamedTuple

TOKEN = "fake-workflow-token"
BOT = "github-actions[bot]"
READS_EVERYTHING = dict.fromkeys(
    ("actions", "dependabot_secrets", "environments", "issues", "secrets", "variables"), "read"
) | dict.fromkeys(("administration", "contents"), "write")


class Token(NamedTuple):
    """A login that ends in `[bot]` makes it an installation token, as a workflow's is."""

    login: str
    permissions: dict  # such as {"issues": "write"}

    def allows(self, permission, access="read"):
        return permission == "metadata" or self.permissions.get(permission) in (access, "write")


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class Repository:
    def __init__(self, slug, number, **fields):
        owner, name = slug.split("/")
        # The answer to GET /repos/{owner}/{repo}. Tests change it in place.
        self.fields = {
            "id": number,
            "name": name,
            "full_name": slug,
            "owner": {"login": owner, "type": "Organization"},
            "private": False,
            "visibility": "public",
            "archived": False,
            "default_branch": "main",
            "has_issues": True,
            **fields,
        }
        self.former_names = []
        self.members = set()  # logins whose author_association is MEMBER
        self.roles = {}  # by login; a private member of the organization is only here
        self.issues = []  # pull requests too, oldest first
        self.data = {}  # for other route modules, each under keys of its own

    @property
    def slug(self):
        return self.fields["full_name"]

    def rename(self, slug):
        self.former_names.append(self.slug.lower())
        self.fields.update(full_name=slug, name=slug.split("/")[1])

    def add_issue(self, login, title, body, **fields):
        number = len(self.issues) + 1
        issue = {
            "number": number,
            "html_url": f"https://github.example/{self.slug}/issues/{number}",
            "user": user(login),
            "author_association": "MEMBER" if login in self.members else "NONE",
            "title": title,
            "body": body,
            "state": "open",
            "state_reason": None,
            "locked": False,
            "labels": [],
            "comments": 0,
            **fields,
        }
        self.issues.append(issue)
        return issue
