"""Variables in shared files. It is plain substitution, since a template must run no code."""

from collections.abc import Mapping

from driftgate.core.errors import did_you_mean
from driftgate.core.lazy import regex
from driftgate.formats.document import Document

VARIABLE = regex(r"(?<!\$)\{\{[ \t]*repo\.([^{}\n]*?)[ \t]*\}\}")


def placeholder(name: str) -> str:
    return f"{{{{ repo.{name} }}}}"


def rendered(text: str, variables: Mapping[str, str]) -> str:
    """An unknown variable stays as it is written."""
    return VARIABLE.sub(lambda match: variables.get(match[1], match[0]), text)


def require_known(template: Document, variables: Mapping[str, str], member: str) -> None:
    for match in VARIABLE.finditer(template.text):
        if (name := match[1]) not in variables:
            cure = "set `owner` in the registry" if name == "owner" else "add it to that entry's `vars` in the registry"
            cause = f"{member} has no variable `repo.{name}`{did_you_mean(name, variables)}; {cure}"
            raise template.error(cause, match.start())
