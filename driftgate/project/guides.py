"""Pages that an agent reads when it is sent to them: guides, and the prompts of subagents and slash commands."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from driftgate.agents.walk import folders_down_to
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.repo.tree import Tree

# The group is the name by which it is called, with `/` where the agent writes `:`.
PROMPT = regex(
    r"(?:^|/)\.(?:claude|cursor|gemini|github|opencode|codex|agents?)/(?:agents?|commands?|prompts)/"
    r"(.+?)(?:\.agent|\.prompt)?\.(?:md|toml)\Z"
)
_PAGE = regex(r"(?<![\w./%-])[\w./%-]{1,400}\.md(?![\w/-]|\.\w)")
_DIAGRAM_MARKS = ("\u251c", "\u2514", "|--", "`--")
# These describe the past or the future, and are true although what they name is not there.
_OTHER_TIMES = regex(
    r"(?<![a-z])(?:change(?:log|s|set)s?|history|news|release.?notes?|adrs?|decisions?|rfcs?|proposals?|plan(?:s|ning)?"
    r"|roadmap|backlog|todos?|tasks?|specs?|prds?|migrat\w+|upgrad\w+|archived?|legacy|deprecated|progress|status|logs?"
    r"|journal|sessions?|handoff|handover|lessons|learnings|retro\w*|post.?mortems?|incidents?|audits?|reports?|reviews?"
    r"|research|summary|completed?|results|analysis|issues?|phase\d*|sprints?|milestones?|worklog|devlog|20\d\d-?\d\d-?\d\d)(?![a-z])",
    re.IGNORECASE,
)


def prompt_files(tree: Tree) -> list[str]:
    return [path for path in tree.files if path.endswith(".md") and PROMPT.search(path)]


def guides_named_in(tree: Tree, documents: Iterable[Document]) -> dict[str, str]:
    """Each Markdown file that these link to or name, with the first that does. A directory diagram sends nobody."""
    guides: dict[str, str] = {}
    for document in documents:
        lines = (line for line in document.lines if ".md" in line and not any(map(line.__contains__, _DIAGRAM_MARKS)))
        for written in dict.fromkeys(_PAGE.findall("\n".join(lines))):
            path = _page(tree, posixpath.dirname(document.path), unquote(written))
            if path and not _OTHER_TIMES.search(path):
                guides.setdefault(path, document.path)
    return guides


def _page(tree: Tree, folder: str, written: str) -> str | None:
    paths = (tree.real_file(posixpath.join(base, written.lstrip("/"))) for base in reversed(folders_down_to(folder)))
    namesakes = tree.named(written)
    return next(filter(None, paths), None) or (tree.real_file(namesakes[0]) if len(namesakes) == 1 else None)
