"""Finds the claims in a memory file, in the shapes that people write them."""

import re
from collections.abc import Iterator

from driftgate.checks.memory.model import Claim, memory_files
from driftgate.checks.memory.statements import Statement, statements
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo

VERSION = r"v?\d{1,4}(?:\.\d{1,4}){1,3}(?:-?(?:alpha|beta|rc|dev|pre|a|b)(?:[.-]?\d{1,4})?)?(?![\w-]|\.\w)"
_VERSION = regex(VERSION)
_VERSION_KEY = regex(r"(?:(?:current|project|app|package) )*version")
_BUMPED = regex(rf"^\W*(?:version +(?:bumped +to|is)|bumped +version +to|current +version +is) +({VERSION})", re.I)
_IN_HEADING = regex(rf"\( *(?=v)({VERSION}) *\)")
_ABOUT_OTHERS = regex(r"\b(?:dependenc|librar|stack\b|tool(?:s|ing)\b|schema|third.party|runtime)", re.I)
_ABOUT_PROJECT = regex(
    r"\W*(?:(?:current|project|active|quick|key|repo|repository|git|build|test|overall|and|the|memory|status|state|tests"
    r"|overview|summary|context|facts|info|information|snapshot|identity|version|branch|focus|work|suite|testing|head"
    r"|last|latest|commit|progress|metrics|reference)\b\W*)+(?:\(.*|\d.*)?",
    re.I,
)

_BRANCH_KEY = regex(r"(?:(?:current|active|working|git) )*branch")
_BRANCH = regex(r"(\w[\w./+-]{0,99}(?<![./]))\.?(?: *$| *[(,;@\u2013\u2014]| +-| +at\b| {2})")
_BRANCH_IN_USE = regex(r"^\W*(?:branch `([\w./+-]+)` has uncommitted|currently on branch `([\w./+-]+)`)", re.I)
_NOT_IN_USE = regex(r"\b(?:merged|deleted|preview|database|neon|supabase|deploy\w*|strategy|none|n/a|tbd)\b", re.I)

_HEAD_KEY = regex(r"(?:current |git )?head(?: commit)?|(?:last|latest|current) commit")
_HASH = regex(r"(?<![\w\[#=.-])[0-9a-f]{7,40}(?![\w\]-])")
_COMMIT_WORD = regex(r"(?:\b(?:commits?|committed|merged?|squash(?:ed)?|cherry-pick(?:ed)?)\b|\bPR #\d)", re.I)
_NO_COMMIT = regex(r"\b(?:checksum|sha-?256|md5|digest|run|id|uuid|migration|token|key|secret|password)\W*$", re.I)
_STAMP = regex(r"20\d\d[01]\d[0-3]\d(?:\d{4,6})?")

_COUNT = r"(\d{1,3}(?:,\d{3})+|\d{1,6})(?: */ *(\d[\d,]{0,6}))?"
_TESTS_KEY = regex(r"(?:total )?tests|test (?:suite|count|status|total)")
_TESTS_VALUE = regex(rf"\W{{0,3}}?(?<![+~-]){_COUNT}(?: +(?:tests|pass|total|green|bats)|\.? *$| *[(,])", re.I)
_TESTS_SAID = regex(rf"^[^\w+~-]*(?:(?:all|total:?|status:?|currently) +)*{_COUNT} +(?:bats +)?tests\b", re.I)
_TESTS_IN_HEADING = regex(rf"[(:\u2014] *{_COUNT} tests\b", re.I)
_PARTIAL = regex(r"[ ,]*(?:tests +)?(?:pass\w* +)?(?:in|for|under|of|added|new|removed|fail\w*|cover\w*|were)\b")
_NOT_PASSING = regex(r"(?<!\d)(\d{1,6}) (?:skipped|failing|failed|pending)")

_GREEN = regex(
    r"^\W*(?:status\W+)?(?:(?:ci|github actions)(?: status| is)?\W+(?:all )?"
    r"|all (?:ci )?(?:targets|workflows) (?:are )?)"
    r"(green|passing)\b(?! +(?:before|is|required|first|on|for)\b)",
    re.I,
)
_LIBRARY = regex(rf"(?<![\w./@-])([A-Za-z][\w-]{{1,60}}+)[ :@]{{1,6}}(?:is at |version )?({VERSION})")

_NAME = r"(?<![\w./-])([\w.][\w./-]{0,199}(?<!\.))(?![\w/*{-]|\.[\w*])(?:\(\))?"
_ARROW = r"(?:\u2192|->|=>|to)"
_OPENING = r"^\W*(?:x\] +)?"
_RENAMED = regex(rf"\brenamed:? +(?:(?:from|file|function|class|the) +)?{_NAME} +{_ARROW} +{_NAME}", re.I)
_RENAMED_FROM = regex(rf"{_NAME} +\(renamed +from +{_NAME} *\)", re.I)
_WHOLE = r" *+(?:(?:file|module|folder|directory|script|package) *+)?(?:$|[(,;\u2013\u2014]|\.(?: |$)|- )"
_DELETED = regex(
    rf"{_OPENING}(?:(?:file )?deleted|removed)(?: +(?:the|file|unused|old|legacy))*[ :]+{_NAME}{_WHOLE}", re.I
)
_WAS_DELETED = regex(rf"^[ *]*{_NAME} +(?:was|has been|is) (?:deleted|removed){_WHOLE}", re.I)
_ABSENT = regex(rf"{_OPENING}no +{_NAME} +(?:file|module|folder|directory)\b{_WHOLE}", re.I)
_FUNCTION = r"([A-Za-z_]\w{0,99})\(\)"
_NEW_FUNCTIONS = regex(rf"{_OPENING}(?:new|added) +(?:functions?|helpers?)[ :]+((?:{_FUNCTION}[ ,]*)+)", re.I)
_ADDED = regex(rf"{_OPENING}added +{_FUNCTION} +(?:function|helper)\b", re.I)
_REMOVED = regex(rf"{_OPENING}(?:removed|deleted) +(?:the +|function +)?{_FUNCTION} *+(?:function)?{_WHOLE}", re.I)
_UNDONE = regex(r"\b(?:will|should|must|would|not|never|if|when|to be|revert\w*|restored|back|then|later)\b", re.I)
_FILE_ENDING = regex(
    r"\.(?:md|mdc|txt|rst|json|ya?ml|toml|ini|cfg|conf|xml|html|s?css|sql|csv|lock|py|[cm]?[jt]sx?|vue|svelte|go|rs|rb"
    r"|php|java|kt|swift|dart|cs|[ch]|[ch]pp|sh|bash|bats|ps1|lua|exs?)$"
)

_PHASE_NUMBER = r"\d{1,3}(?:\.\d{1,2})?[a-z]?"
PHASE = regex(rf"\b(?:[Pp]hases? +|PHASE +|P)({_PHASE_NUMBER})(?: ?[-\u2013] ?(\d{{1,2}}))?\b")
_STATUSES = {
    "pending": regex(r"\b(?:pending|not started)\b", re.I),
    "in-progress": regex(r"\bin[ -]progress\b|\U0001f6a7|\U0001f504", re.I),
    "complete": regex(r"\b(?:completed?|done)\b(?! +[a-z])|[\u2705\u2713\u2714]", re.I),
}
_HEDGED = regex(r"\b(?:not(?! started)|when|once|after|until|if|before|almost|nearly|mostly|partial\w*)\b|%", re.I)
_COMPLETED_HEADING = regex(r"\W*(?:completed?|done)(?: (?:phases|work))?\W*", re.I)


def recorded_claims(repo: Repo) -> list[Claim]:
    return [claim for document in memory_files(repo).documents for claim in claims_in(document)]


@memoized
def claims_in(document: Document) -> list[Claim]:
    claims: list[Claim] = []
    for statement in statements(document):
        labeled = [] if statement.historic else list(_labeled(statement))
        heads = {claim.value for claim in labeled if claim.kind == "head"}
        claims += [*labeled, *(claim for claim in _commits(statement) if claim.value not in heads)]
        if not statement.historic and not statement.dated:
            claims += [*_in_prose(statement), *_phases(statement), *_about_code(statement)]
        claims += _index_link(statement)
    return list({(claim.kind, claim.place, claim.about): claim for claim in reversed(claims)}.values())[::-1]


def _about_project(statement: Statement) -> bool:
    """Whether nothing above it names a narrower subject. A line of imports names none."""
    above = [lead for lead in statement.leads if len(lead) < 60] if statement.passage.kind == "prose" else []
    above = [lead for lead in above if not all(word.startswith("@") and "." in word for word in lead.split())]
    headings = statement.headings[1:]
    return all(_ABOUT_PROJECT.fullmatch(text) for text in (*headings[-1:], *above))


def _labeled(statement: Statement) -> Iterator[Claim]:
    for key, start, value in statement.labels:
        if _VERSION_KEY.fullmatch(key) and (version := _VERSION.match(value)):
            if not any(map(_ABOUT_OTHERS.search, statement.headings[1:])):
                yield statement.claim("version", start, version[0], sure=_about_project(statement))
        elif _BRANCH_KEY.fullmatch(key) and (branch := _BRANCH.match(value)):
            if not any(map(_NOT_IN_USE.search, (value, *statement.headings[-1:]))):
                yield statement.claim("branch", start, branch[1], sure=key != "branch" or _about_project(statement))
        elif _HEAD_KEY.fullmatch(key) and (commit := _HASH.match(value)):
            yield statement.claim("head" if _about_project(statement) else "commit", start, commit[0])
        elif _TESTS_KEY.fullmatch(key) and (count := _TESTS_VALUE.match(value)):
            yield from _tests(statement, count, start)
        elif key == statement.given_key and (green := _GREEN.match(f"{key} {value}")):
            yield statement.claim("ci", start, green[1].lower())


def _in_prose(statement: Statement) -> Iterator[Claim]:
    text, is_heading = statement.text, statement.passage.kind == "heading"
    if match := _BUMPED.match(text):
        yield statement.claim("version", match.start(1), match[1], sure=_about_project(statement))
    if is_heading and (match := _IN_HEADING.search(text)):
        yield statement.claim("version", match.start(1), match[1], text[: match.start()].strip("# "), sure=False)
    if match := _BRANCH_IN_USE.match(statement.raw):
        yield statement.claim("branch", match.start(match.lastindex or 1), match[1] or match[2], sure=not match[1])
    match = _TESTS_SAID.match(text) or (_TESTS_IN_HEADING.search(text) if is_heading else None)
    if match and statement.passage.kind != "cell":
        yield from _tests(statement, match, 0)
    if match := _GREEN.match(text):
        yield statement.claim("ci", match.start(1), match[1].lower())
    for match in _LIBRARY.finditer(text):
        is_code = statement.raw[: match.start()].endswith("`") or "_" in match[1]
        yield statement.claim("library", match.start(2), match[2], match[1], sure=is_code)


def _tests(statement: Statement, match: re.Match[str], start: int) -> Iterator[Claim]:
    """`about` holds the total, with the tests that did not pass."""
    group = 2 if match[2] else 1
    rest = statement.text[start + match.end(group) :]
    if _PARTIAL.match(rest):
        return
    total = int(match[group].replace(",", ""))
    if group == 1 and re.match(r" +(?:tests +)?pass", rest):
        total += sum(map(int, _NOT_PASSING.findall(rest)))
    yield statement.claim("tests", start + match.start(group), match[group], str(total), sure=_about_project(statement))


def _commits(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    done = "[x]" in statement.document.text[max(0, statement.start - 4) : statement.start + 3].lower()
    reach = -1  # a commit word vouches for the hashes that follow it closely
    for match in _HASH.finditer(text):
        before = text[max(0, match.start() - 30) : match.start()]
        named = _COMMIT_WORD.search(before) or statement.column in ("commit", "commits") or match.start() <= reach
        if _STAMP.fullmatch(match[0]) or _NO_COMMIT.search(before):
            continue
        if named or (done and before.rstrip().endswith("(")):
            reach = match.end() + 5
            yield statement.claim("commit", match.start(), match[0])


def _index_link(statement: Statement) -> Iterator[Claim]:
    passage = statement.passage
    if passage.item and passage.links and passage.links[0].start == statement.start:
        target = passage.links[0].target.partition("#")[0]
        if re.fullmatch(r"\w[\w./-]*\.md", target.removeprefix("./")):
            yield statement.claim("link", 0, target)


def is_path(name: str) -> bool:
    return "/" in name or _FILE_ENDING.search(name) is not None


def _about_code(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if _UNDONE.search(text):
        return
    for pattern, old, new in (_RENAMED, 1, 2), (_RENAMED_FROM, 2, 1):
        for match in pattern.finditer(text):
            if _is_code(statement, match, old) and _is_code(statement, match, new):
                yield statement.claim("renamed", match.start(new), match[new], match[old])
    gone = _DELETED.match(text) or _WAS_DELETED.match(text) or _ABSENT.match(text)
    if gone and is_path(gone[1]) and _is_code(statement, gone, 1):
        yield statement.claim("deleted", gone.start(1), gone[1])
    if statement.passage.kind == "cell" and re.fullmatch(r"\W*(?:deleted|removed)\W*", text, re.I):
        paths = [lead for lead in statement.leads if re.fullmatch(_NAME, lead) and is_path(lead)]
        yield from (statement.claim("deleted", 0, path) for path in paths[:1])
    yield from _functions(statement)
    yield from () if gone else _references(statement)


def _functions(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if listed := _NEW_FUNCTIONS.match(text):
        for match in re.finditer(_FUNCTION, listed[1]):
            yield statement.claim("function", listed.start(1) + match.start(), match[1])
    if added := _ADDED.match(text):
        yield statement.claim("function", added.start(1), added[1])
    if removed := _REMOVED.match(text):
        yield statement.claim("removed-function", removed.start(1), removed[1])


def _references(statement: Statement) -> Iterator[Claim]:
    for span in statement.passage.spans[:50]:
        offset = span.start - statement.start
        if 0 <= offset < len(statement.text) and "/" in span.text and re.fullmatch(_NAME, span.text):
            yield statement.claim("reference", offset, span.text)


def _is_code(statement: Statement, match: re.Match[str], group: int) -> bool:
    """Whether it is written as a name, and not as a word."""
    name = match[group]
    in_backticks = statement.raw[: match.start(group)].endswith("`")
    return in_backticks or bool(_FILE_ENDING.search(name) or re.search(r"_|[a-z][A-Z]|/$", name))


def _phases(statement: Statement) -> Iterator[Claim]:
    text = statement.text
    if statement.passage.kind == "cell" and statement.column == "status":
        yield from _in_row(statement)
        return
    matches = list(PHASE.finditer(text))
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        rest = text[match.end() : following.start() if following else None][:80]
        if _HEDGED.search(text[: match.start()][-30:] + rest):
            continue
        status = phase_status(rest)
        listed = statement.passage.item and match.start() <= 6 and statement.headings
        if status is None and listed and _COMPLETED_HEADING.fullmatch(statement.headings[-1]):
            status = "complete"
        numbers = range(int(match[1]), int(match[2]) + 1) if match[2] and match[1].isdigit() else [match[1]]
        for number in numbers if status else ():
            yield statement.claim("phase", match.start(), status or "", str(number))


def _in_row(statement: Statement) -> Iterator[Claim]:
    cells = [lead for lead in statement.passage.leads if lead.kind == "cell"]
    if len(cells) < 2 or not (status := phase_status(statement.text)):
        return
    first = cells[1].source(statement.document).strip("*` ")
    is_phase_table = re.match(r"\W*phase\b", statement.document.text[cells[0].group :][:20], re.I)
    if match := PHASE.match(first) or (is_phase_table and re.match(rf"P?({_PHASE_NUMBER})\b", first)):
        yield statement.claim("phase", 0, status, match[1])


def phase_status(text: str) -> str | None:
    said = [status for status, pattern in _STATUSES.items() if pattern.search(text)]
    return said[0] if len(said) == 1 else None
