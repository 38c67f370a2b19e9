"""Pages that an agent reads when it is sent to them: guides, and the prompts of subagents and slash commands."""

import posixpath
import re
from collections.abc import Iterable

from driftgate.agents.walk import folders_down_to
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end, unescaped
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
    r"(?<![a-z])(?:(?:change(?:log|set)s?|history|release.?notes?|adrs?|decisions?|rfcs?|proposals?|plan(?:s|ning)?|prds?"
    r"|roadmap|backlog|todos?|archived?|legacy|deprecated|handoff|handover|lessons|learnings|retro\w*|post.?mortems?"
    r"|migrat\w+|upgrad\w+"
    r"|phase\d*|sprints?|milestones?|worklog|devlog|design(?!.system|.tokens)|20\d\d-?\d\d-?\d\d)(?![a-z])"
    r"|(?-i:[A-Z]{2,6})-\d"
    # These are also topics, as in session-storage.md, unless the name ends with them.
    r"|(?:changes|news|tasks?|specs?|progress|status|logs?|journal|sessions?|incidents?|audits?"
    r"|reports?|reviews?|research|summary|completed?|results|analysis|issues?)(?:.guide)?(?=/|\.md))",
    re.IGNORECASE,
)
_TITLE = regex(r"\s*+# .*")
_RECORD_TITLE = regex(r"(?i)\b(?:change ?log|history|plan|roadmap|proposal|decision|migration|report|retrospective)\b")
_DATED_OR_DONE = regex(
    r"(?<![\d-])20\d\d-\d\d-\d\d(?![\dT-])|\[[xX]\]|^\W*+\d+\. \u2705"
    r"|^#.*(?:\u2705|(?i:\b(?:done|completed?|(?:phase|stage) \d)))"
)
_MANY_MARKS = 4  # lines


def prompt_files(tree: Tree) -> list[str]:
    return [path for path in tree.files if path.endswith(".md") and PROMPT.search(path)]


def guides_named_in(tree: Tree, documents: Iterable[Document]) -> dict[str, str]:
    """Each Markdown file that these link to or name, with the first that does. A directory diagram sends nobody."""
    guides: dict[str, str] = {}
    for document in documents:
        lines = (line for line in document.lines if ".md" in line and not any(map(line.__contains__, _DIAGRAM_MARKS)))
        for written in dict.fromkeys(_PAGE.findall("\n".join(lines))):
            path = _page(tree, posixpath.dirname(document.path), unescaped(written))
            if path and not _is_named_for_another_time(path):
                guides.setdefault(path, document.path)
    return guides


def _is_named_for_another_time(name: str) -> bool:
    return _OTHER_TIMES.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)) is not None


def describes_another_time(document: Document) -> bool:
    """Whatever its name, a log is full of dates, and a plan of steps that are ticked off."""
    title = _TITLE.match(document.text, frontmatter_end(document.text))
    marked = sum(1 for line in document.lines if _DATED_OR_DONE.search(line))
    return bool(title and _RECORD_TITLE.search(title[0])) or marked >= _MANY_MARKS


def _page(tree: Tree, folder: str, written: str) -> str | None:
    paths = (tree.real_file(posixpath.join(base, written.lstrip("/"))) for base in reversed(folders_down_to(folder)))
    namesakes = tree.named(written)
    return next(filter(None, paths), None) or (tree.real_file(namesakes[0]) if len(namesakes) == 1 else None)
