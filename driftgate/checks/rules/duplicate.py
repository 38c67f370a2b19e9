"""`rules.duplicate`: a whole file that is a copy of another, and then each rule that repeats one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.scopes import SCOPE_KEYS
from driftgate.agents.walk import folders_down_to
from driftgate.checks.rules.files import RuleFile, wants_one_home
from driftgate.checks.rules.inventory import OF_THE_CONSTITUTION, Rule, excerpt, normalized, rules_of, unread_parts
from driftgate.core.check import check
from driftgate.core.finding import Destination, Edit, Finding, Place, Related, found
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.markdown import frontmatter_end
from driftgate.inputs import Repo
from driftgate.project.copied_text import copied_lines, machine_blocks
from driftgate.project.reads import IMPORTS, INSTRUCTIONS

CHECK = "rules.duplicate"
_PRECEDENCE = ("agents", "constitution", "import", "claude", "gemini", "copilot", "cursor")

# Whole files
_MIN_SHARED, _MIN_SHARE = 5, 0.6
_MAX_HOLDERS, _MAX_SHOWN = 20, 10
_MIN_PROJECT_NAMES = 4

# Single rules
_MIN_WORDS = 3
_MIN_REPEATS = 3  # a rewording counts as half
_MAX_INDEXED_WORDS, _MAX_CANDIDATES = 4, 12  # a rule is filed under its rarest words, in lists of bounded length
_MARKER = regex(r" *[-*+] +")
_RELATIVE = regex(r"`[^`\s]*[./ ][^`]*`|\]\(|\b(?:this|these|here|above|below)\b", re.IGNORECASE)
_NEXT_LINE = regex(r"[ \t]*(?:\Z|\n(?:[ \t]*\n)*+([ \t]*))")

# Rewording
_TOKEN = regex(r"`[^`]+`|\w[\w'+#/-]*(?:\.\w[\w/-]*)*|[,;:.]")
_FILLER_WORDS = (
    "a an the all any every each always must shall should please be is are been to of in on for with by at as it its "
    "that this these you your we our use using used follow follows ensure make sure do does and have has"
)
_REJECTING_WORDS = "not never no don't avoid without instead rather over cannot can't mustn't shouldn't"
_FILLER, _REJECTING = frozenset(_FILLER_WORDS.split()), frozenset(_REJECTING_WORDS.split())
_SYNONYMS = {"execute": "run", "prior": "before", "convention": "pattern", "form": "pattern", "pr": "pull"}
_ENDING = regex(r"(?<=\w{3})(?:ing|ed|es|s|e)\Z")
_LABEL = regex(r"([^:`]{1,40}): ")
_DOUBLED = regex(r"(\w)\1\Z")
_MIN_OVERLAP, _MIN_OVERLAP_WITH_PATTERN = 0.65, 0.4


class _NearCopy(NamedTuple):
    copy: RuleFile
    original: RuleFile
    shared: int
    total: int


class _Repeat(NamedTuple):
    copy: Rule
    owner: Rule
    exact: bool


class _Keywords(NamedTuple):
    words: frozenset[str]  # stems, and code spans as written
    rejected: frozenset[str]  # those that follow a "not" or an "instead of"
    literals: frozenset[str]  # code spans, paths and numbers, which no rewording changes
    order: tuple[str, ...]
    label: str  # "branch" in "Branch: main"


@check(
    "rules.duplicate",
    level="note",
    reads=INSTRUCTIONS + IMPORTS,
    quotes=True,
    bad={
        "AGENTS.md": "- Never push to the main branch.\n",
        "web/AGENTS.md": "- Never push to the main branch.\n- Keep components small.\n",
    },
    good={"web/AGENTS.md": "- Keep components small.\n"},
)
def duplicates(repo: Repo) -> Iterator[Finding]:
    """A rule, or a whole instruction file, is kept in two places.

    Sooner or later one copy is changed and the other is not, and agents then follow different rules.

    Applies: The repository has an agent instruction file. Copies that serve different agents count only once
    `rules.boundary` is selected by its full id.
    """
    rules = rules_of(repo)
    yield from unread_parts(repo, CHECK)
    pairs = list(_near_copies(rules))
    one_home = wants_one_home(repo)
    for pair in pairs:
        if one_home or (_loads_with(pair.original, pair.copy) and not _is_snapshot(repo, pair)):
            yield _near_copy_finding(repo, pair)
    copied = {pair.copy.path for pair in pairs}
    carried: dict[str, set[int]] = {}
    groups: dict[object, list[_Repeat]] = {}
    for repeat in _repeats((rule for rule in rules if rule.path not in copied), one_home):
        copy = repeat.copy
        if copy.path not in carried:
            carried[copy.path] = copied_lines(repo, copy.file.document)
        if copy.line not in carried[copy.path]:  # the hub's text is the hub's to mend
            key = copy.path, repeat.owner.file.family == "constitution", _proven(repeat)
            groups.setdefault(key, []).append(repeat)
    for group in groups.values():
        if one_home or not _is_reminder(group):
            yield _repeat_finding(sorted(group, key=lambda repeat: repeat.copy.start))


def _precedence(file: RuleFile) -> tuple[int, bool, int, bool, int, str]:
    """Sorts the file that reaches farthest first. Cursor's legacy file yields to its rules."""
    narrow, legacy = bool(file.globs) or file.optional, file.path.endswith(".cursorrules")
    return len(file.folder), narrow, _PRECEDENCE.index(file.family), legacy, len(file.path), file.path


def _reaches(owner: RuleFile, copy: RuleFile) -> bool:
    """For an owner in or above the copy's folder: whether its globs leave out nothing that the copy governs."""
    return not owner.globs or (bool(copy.globs) and set(copy.globs) <= set(owner.globs))


def _near_copies(rules: Sequence[Rule]) -> Iterator[_NearCopy]:
    """Files that are, or once were, copies. Sibling folders are never compared: each needs its own file."""
    files = {rule.path: rule.file for rule in rules if rule.file.family != "constitution"}
    texts: dict[str, set[str]] = {}
    for rule in rules:
        texts.setdefault(rule.path, set()).add(normalized(rule.text))
    holders: dict[tuple[str, str], list[str]] = {}
    for file in sorted(files.values(), key=_precedence):
        own, above = texts[file.path], folders_down_to(file.folder)
        counts = Counter(
            path for folder in above for text in own for path in holders.get((folder, text), ())[:_MAX_HOLDERS]
        )
        for path, shared in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])):
            enough = max(_MIN_SHARED, _MIN_SHARE * max(len(own), len(texts[path])))
            if shared >= enough and _reaches(files[path], file):
                yield _NearCopy(file, files[path], shared, len(own))
                break
        else:
            for text in own:
                holders.setdefault((file.folder, text), []).append(file.path)


def _is_snapshot(repo: Repo, pair: _NearCopy) -> bool:
    """A folder that holds a copy of the whole project holds its instructions too."""
    if pair.copy.folder == pair.original.folder:
        return False
    inner, outer = (
        {name.partition("/")[0] for _, name in repo.tree.files_under(f.folder)} for f in (pair.copy, pair.original)
    )
    return len(inner & outer) >= max(_MIN_PROJECT_NAMES, len(inner) / 2)


def _is_reminder(group: list[_Repeat]) -> bool:
    """A summary, a checklist or a file on one topic restates a rule or two on purpose."""
    if sum(1 if repeat.exact else 0.5 for repeat in group) >= _MIN_REPEATS:
        return False
    return not any(map(_is_needless, group))


def _is_needless(repeat: _Repeat) -> bool:
    copy, owner, exact = repeat
    if copy.path == owner.path:
        return (copy.headings, copy.leads) == (owner.headings, owner.leads)
    role = role_of(copy.path)
    on_one_topic = role is not None and role.kind in SCOPE_KEYS
    return not on_one_topic and (_proven(repeat) or (exact and copy.file.folder == owner.file.folder))


def _near_copy_finding(repo: Repo, pair: _NearCopy) -> Finding:
    copy, original = pair.copy, pair.original
    ours, theirs = _written_lines(repo, copy), _written_lines(repo, original)
    only_here = [Related(copy.path, ours[text], f"only here: {excerpt(text)}") for text in ours if text not in theirs]
    only_there = [
        Related(original.path, theirs[text], f"only here: {excerpt(text)}") for text in theirs if text not in ours
    ]
    evidence = f"{pair.shared} of its {pair.total} rules are the same"
    for places in filter(None, (only_here, only_there)):
        lines = listing([str(place.line) for place in places])
        evidence += f"; only {places[0].path} has line{'s' * (len(places) > 1)} {lines}"
    parted = bool(only_here or only_there)
    message = "is a near-copy of {}, and the two have parted" if parted else "is a copy of {}, and can part from it"
    rest = "import it or link to it here" if copy.folder == original.folder else "only this folder's own rules here"
    finding = found(
        CHECK,
        Place(copy.path, only_here[0].line if only_here else 1),
        "",
        f"{copy.path} {message.format(original.path)}",
        evidence=evidence,
        remedy=f"keep the shared text in {original.path}, and {rest}",
        related=[*only_there[:_MAX_SHOWN], *only_here[:_MAX_SHOWN]] or [Related(original.path, 1, "the original")],
    )
    return finding._replace(destination=Destination("merge", original.path))


def _written_lines(repo: Repo, file: RuleFile) -> dict[str, int]:
    """The number of each line that a person wrote, by its text."""
    document = file.document
    skipped = set(range(document.line_at(frontmatter_end(document.text))))
    for block in machine_blocks(repo, document):
        skipped.update(range(document.line_at(block.start), document.line_at(block.end) + 1))
    lines: dict[str, int] = {}
    for number, line in enumerate(document.lines, 1):
        if number not in skipped and line.strip():
            lines.setdefault(" ".join(line.split()), number)
    return lines


def _repeats(rules: Iterable[Rule], one_home: bool) -> Iterator[_Repeat]:
    """Pairs each rule with an earlier one that it repeats, in near-linear time.

    Only a rule that repeats nothing can own others, so removing every copy leaves one.
    """
    worded = [(rule, _keywords(rule.text)) for rule in rules if _stands_alone(rule)]
    worded = [(rule, keywords) for rule, keywords in worded if len(keywords.words) >= _MIN_WORDS]
    worded.sort(key=lambda entry: _precedence(entry[0].file))
    frequency = Counter(word for _, keywords in worded for word in keywords.words)
    index: dict[tuple[str, str], list[tuple[Rule, _Keywords]]] = {}
    for rule, keywords in worded:
        shared = (word for word in keywords.words if frequency[word] > 1)
        rarest = sorted(shared, key=lambda word: (frequency[word], word))[:_MAX_INDEXED_WORDS]
        keys, above = [normalized(rule.text), *rarest], folders_down_to(rule.file.folder)
        candidates = (entry for key in keys for folder in above for entry in index.get((folder, key), ()))
        alike = (owner for owner, other in candidates if _reworded(keywords, other))
        alike = (owner for owner in alike if one_home or _loads_with(owner.file, rule.file))
        if owner := next((owner for owner in alike if _applies_with(owner, rule)), None):
            exact = normalized(owner.text) == keys[0]
            yield _Repeat(owner, rule, exact) if _outranks(rule, owner) else _Repeat(rule, owner, exact)
            continue
        for key in keys:
            filed = index.setdefault((rule.file.folder, key), [])
            if len(filed) < _MAX_CANDIDATES:
                filed.append((rule, keywords))


def _stands_alone(rule: Rule) -> bool:
    """Lead-ins, descriptions and lists of links or files recur without being rules."""
    if rule.text.rstrip("*_").endswith(":"):
        return False
    return rule.directive or (rule.bullet and not rule.text.lstrip("*_").startswith(("[", "`")))


def _applies_with(owner: Rule, copy: Rule) -> bool:
    if copy.numbered:
        return False  # a procedure needs each of its steps
    if owner.path != copy.path:
        return _reaches(owner.file, copy.file)
    # Within a file, parallel sections and procedures repeat their steps on purpose.
    if (owner.headings, owner.leads) == (copy.headings, copy.leads):
        return True
    plain = all(rule.directive and not rule.leads and len(rule.headings) <= 2 for rule in (owner, copy))
    return plain and not owner.numbered


def _outranks(rule: Rule, earlier: Rule) -> bool:
    is_constitution = rule.file.family == "constitution" and rule.path != earlier.path
    return is_constitution and rule.file.folder == earlier.file.folder and rule.category in OF_THE_CONSTITUTION


def _keywords(text: str) -> _Keywords:
    words, rejected, literals = [], set(), set()
    text = normalized(text)
    rejecting, label = False, _LABEL.match(text)
    for token in _TOKEN.findall(text.replace("\u2019", "'")):
        if token in _REJECTING or token in ",;:.":
            rejecting = token in _REJECTING
        elif token not in _FILLER:
            is_literal = not token.replace("-", "").replace("'", "").isalpha()
            word = token if is_literal else _DOUBLED.sub(r"\1", _ENDING.sub("", _SYNONYMS.get(token, token)))
            words.append(word)
            if is_literal:
                literals.add(word)
            if rejecting:
                rejected.add(word)
    return _Keywords(
        frozenset(words), frozenset(rejected), frozenset(literals), tuple(words), label[1] if label else ""
    )


def _reworded(one: _Keywords, other: _Keywords) -> bool:
    shared = one.words & other.words
    if len(shared) < 3 or one.literals != other.literals or one.rejected & shared != other.rejected & shared:
        return False
    if one.label and other.label and one.label != other.label:
        return False
    if one.words == other.words and _swapped(one.order, other.order):
        return False
    overlap = len(shared) / len(one.words | other.words)
    if any("<" in literal or "{" in literal for literal in one.literals):  # both spell out one naming pattern
        return overlap >= _MIN_OVERLAP_WITH_PATTERN
    # Where each has a word of its own, such as "tabs" and "spaces", that word may be the whole point.
    return overlap >= _MIN_OVERLAP and shared in (one.words, other.words)


def _swapped(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Two words that trade places across others, as in "from A to B", turn a rule around."""
    moved = [index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]]
    return len(one) == len(other) and len(moved) == 2 and moved[1] - moved[0] > 1


def _proven(repeat: _Repeat) -> bool:
    """The same words, in a setting that gives them the same meaning, and read by the same agents."""
    copy, owner = repeat.copy, repeat.owner
    if not repeat.exact or copy.numbered or owner.numbered or copy.leads != owner.leads:
        return False
    if not (_is_whole(copy) and _is_whole(owner)):  # a sentence takes its sense from those around it
        return False
    assert copy.passage and owner.passage
    if copy.path == owner.path:
        return copy.bullet and copy.headings == owner.headings and copy.passage.group == owner.passage.group
    if copy.file.folder != owner.file.folder and _RELATIVE.search(copy.text):
        return False
    return _loads_with(owner.file, copy.file) and _section(owner) <= _section(copy)


def _loads_with(owner: RuleFile, copy: RuleFile) -> bool:
    """Whether every agent that loads the copy is sure to have the owner too."""
    if owner.path == copy.path:
        return True
    # A constitution is read only by spec-kit's commands.
    if "constitution" in (owner.family, copy.family) or owner.optional or copy.path.endswith("AGENTS.override.md"):
        return False
    if copy.family in ("copilot", "cursor") and owner.family != copy.family:  # some releases read only their own files
        return False
    used_elsewhere = copy.family == "import" or bool(copy.aliases)
    return copy.agents <= owner.agents and not (owner.folder and used_elsewhere)


def _is_whole(rule: Rule) -> bool:
    return rule.passage is not None and (rule.passage.start, rule.passage.end) == (rule.start, rule.end)


def _section(rule: Rule) -> frozenset[str]:
    """The words of the headings under the title, any of which may narrow the rule."""
    return _keywords(" ".join(rule.headings[1:] or rule.headings)).words if _in_section(rule) else frozenset()


def _in_section(rule: Rule) -> bool:
    if len(rule.headings) != 1 or rule.passage is None:
        return bool(rule.headings)
    return not rule.file.document.text.startswith("# ", rule.passage.headings[0].start)


def _repeat_finding(group: list[_Repeat]) -> Finding:
    copy, owner, _ = group[0]
    proven = _proven(group[0])
    what = f'"{excerpt(copy.text)}"' + (f" and {len(group) - 1} more" if len(group) > 1 else "")
    verb = "repeat" if len(group) > 1 else "repeats"
    owners = listing(list(dict.fromkeys(repeat.owner.path for repeat in group)))
    related = [Related(repeat.owner.path, repeat.owner.line, excerpt(repeat.owner.text)) for repeat in group]
    related += [Related(copy.path, repeat.copy.line, "also a repeat") for repeat in group[1:]]
    manual = "constitution" in (copy.file.family, owner.file.family)
    if manual:
        remedy = f"keep one wording, in {owner.path}; a person must make any change to the constitution"
    elif _loads_with(owner.file, copy.file):
        remedy = f"keep it only at {owner.path}:{owner.line}, if it means the same in both places"
    else:
        remedy = (
            f"not every agent that reads this file loads {owner.path}: import that file here, or keep the two in step"
        )
    finding = found(
        CHECK,
        copy.place,
        copy.text,
        f"{what} {verb} {owners}" + ("" if any(repeat.exact for repeat in group) else " in other words"),
        evidence=f'{owner.path}:{owner.line} says "{excerpt(owner.text)}"',
        remedy=remedy,
        confidence="high" if proven else "medium",
        related=related,
        edits=[edit for repeat in group for edit in _deletion(repeat)] if proven and not manual else (),
    )
    section = owner.headings[-1] if owner.headings else ""
    return finding._replace(destination=Destination("merge", owner.path, section, copy.text, manual))


def _deletion(repeat: _Repeat) -> tuple[Edit, ...]:
    """Only where the rule has its lines to itself, and nothing hangs from it."""
    rule = repeat.copy
    document = rule.file.document
    before = document.text[document.line_starts[rule.line - 1] : rule.start]
    after = _NEXT_LINE.match(document.text, rule.end)
    if rule.bullet:
        alone = _MARKER.fullmatch(before) and after and len((after[1] or "").expandtabs(4)) <= len(before) - 2
    else:  # a paragraph may introduce what follows it
        alone = not before and after and document.text[after.end() : after.end() + 1] in ("", "#")
    reason = f"Repeats {repeat.owner.path}:{repeat.owner.line}."
    return (Edit(rule.path, "delete", rule.line, rule.end_line, (), reason),) if alone else ()
