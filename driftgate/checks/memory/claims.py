"""Finds the claims in a memory file, in the shapes that people write them."""

import re
from collections.abc import Iterator

from driftgate.checks.memory.code_claims import code_claims
from driftgate.checks.memory.model import Claim
from driftgate.checks.memory.phases import phase_claims
from driftgate.checks.memory.statements import Statement, statements
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document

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


@memoized
def claims_in(document: Document) -> list[Claim]:
    claims: list[Claim] = []
    for statement in statements(document):
        labeled = [] if statement.historic else list(_labeled(statement))
        heads = {claim.value for claim in labeled if claim.kind == "head"}
        claims += [*labeled, *(claim for claim in _commits(statement) if claim.value not in heads)]
        if not statement.historic and not statement.dated:
            claims += [*_in_prose(statement), *phase_claims(statement), *code_claims(statement)]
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
