"""What becomes of a path that leads nowhere. Only proof blocks: words may excuse a path, and never accuse it."""

import posixpath
import re

from driftgate.agents.files import role_of
from driftgate.checks.refs.excuses import Excuse, is_run_or_copied, is_said_to_exist
from driftgate.checks.refs.pathclaim import Found, PathClaim, hidden_folder, speaks_of_any_project
from driftgate.checks.refs.pathnames import has_file_name, is_build_output, is_code_file, looks_made_up
from driftgate.checks.refs.scan import NEEDS_PROOF, could_be_in_a_submodule, said
from driftgate.checks.refs.twins import twin_of
from driftgate.checks.refs.unresolved import is_definite, starts_list_item
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.project.guides import PROMPT
from driftgate.repo.git import Location, repository_name

# Names that a tool or a framework lays down.
_CONVENTIONAL = regex(
    r"[a-z]+\.(?:ya?ml|json|toml|ini|cfg|conf|tf|txt)|(?:conftest|__init__|__main__)\.py"
    r"|(?:index|page|layout|loading|error|not-found|route|middleware|proxy)\.[jt]sx?"
)
_PLACEHOLDER = regex(r"[<\[{]([^<>\[\]{}]*+)[>\]}](?![(\[:])")
_MAX_BYTES_SEARCHED = 50_000_000


def _said_in_the_file(claim: PathClaim, excuse: Excuse) -> bool:
    """What a file says of a path in one place holds wherever else it names that path."""
    return excuse in claim.excuses or _any_says(claim.repo, claim.namesakes, excuse)


@memoized
def _any_says(repo: Repo, claims: tuple[PathClaim, ...], excuse: Excuse) -> bool:
    return any(excuse in claim.excuses for claim in claims)


def _wrong_case(claim: PathClaim) -> Found | None:
    ref, real = claim.ref, claim.in_other_case
    if not real or claim.excuses or ref.found_elsewhere or not is_definite(ref.mention):
        return None
    # A manual that speaks of `AGENTS.md` does not mean its own page agents.md.
    is_page = role_of(claim.path) and "/" in real.path and not claim.site.source.roles
    return None if ref.bare and (claim.form == "prose" or is_page) else real


def _names_both(claim: PathClaim) -> bool:
    right = claim.in_other_case.path if claim.in_other_case else claim.ending and claim.ending.new_name
    if not right:
        return False
    name = posixpath.basename(right) if claim.ref.bare else right
    rest = claim.site.nearby.replace(claim.written, " ")
    return re.search(rf"(?<![\w/.-]){re.escape(name)}/?(?![\w/-])", rest) is not None


def _still_found(claim: PathClaim) -> bool:
    is_a_name = claim.ref.bare and claim.form in ("span", "prose")
    return is_a_name and claim.ending is not None and claim.ending.new_name in claim.ref.found_elsewhere


def _made_at_run_time(claim: PathClaim) -> bool:
    """A committed sample of what the program writes or looks for may go, and the line stays true."""
    if is_code_file(claim.path) or not (ending := claim.ending) or ending.new_name:
        return False
    held_code = any(is_code_file(removal.path) for removal in claim.repo.removal_history.removals_at(ending.path))
    if not held_code and (_said_in_the_file(claim, "made") or is_build_output(claim.nearest.missing)):
        return True
    text = claim.path.strip("/").removeprefix("./")
    return ("/" in text or has_file_name(text)) and _is_in_a_string(claim.repo, text)


@memoized
def _is_in_a_string(repo: Repo, text: str) -> bool:
    raw = text.encode(errors="replace")
    literal = re.compile(rb"""["'/]%b/?["']""" % re.escape(raw))
    return any(raw in code and literal.search(code) for code in _code(repo))


@memoized
def _code(repo: Repo) -> list[bytes]:
    contents, budget = [], _MAX_BYTES_SEARCHED
    for path in filter(repo.owns, filter(is_code_file, repo.tree.files)):
        try:
            contents.append(repo.tree.read(path))
        except Unreadable:
            continue
        if (budget := budget - len(contents[-1])) < 0:
            break
    return contents


def _is_a_working_page(claim: PathClaim) -> bool:
    ending = claim.ending if PROMPT.search(claim.document.path) else None
    if ending is None or ending.new_name:
        return False
    return all(is_markdown(removal.path) for removal in claim.repo.removal_history.removals_at(ending.path))


def _starts_with_own_name(claim: PathClaim) -> bool:
    first, _, rest = re.sub(r"^(?:\.{0,2}/)+", "", claim.path).partition("/")
    is_own = first.casefold() == _name_of(claim.repo).rpartition("/")[2].casefold()
    return is_own and (not claim.repo.tree.is_folder(first) or claim.finder.has(rest.rstrip("/")))


@memoized
def _name_of(repo: Repo) -> str:
    """Without a hub nothing else needs it, so git has not been asked yet."""
    git = repo.known_history.git if repo.known_history else None
    return repo.membership.name or (repository_name(Location(git.folder, git, bare=False)) if git else "")


def _outlived_short_form(claim: PathClaim) -> Ending | None:
    """Many projects have a `values.yaml`, so one that was deleted somewhere proves little."""
    ending = claim.outlived
    if not ending or claim.excuses - {"made"} or could_be_in_a_submodule(claim):
        return None
    is_a_note = claim.ref.bare and is_markdown(claim.path)  # an agent that is to keep a `todo.md` starts a new one
    return ending if ending.new_name or not (is_a_note or _CONVENTIONAL.fullmatch(claim.path)) else None


def _found_elsewhere(claim: PathClaim) -> bool:
    """After a `cd`, a script of that name further down is no help to the command."""
    starts, found = claim.ref.mention.starts, claim.ref.found_elsewhere
    is_after_cd = claim.form == "script" and starts and starts[0]
    return bool(found) and not (is_after_cd and all(path.startswith(claim.ref.bases[0] + "/") for path in found))


def _is_a_placeholder(claim: PathClaim) -> bool:
    """`src/Component/` is one in a file that also writes `src/[Component]/`."""
    missing = claim.nearest.missing
    is_declared = missing.partition("/")[0].partition(".")[0] in _placeholders(claim.document)
    return claim.path != claim.ref.mention.path or looks_made_up(missing) or is_declared


@memoized
def _placeholders(document: Document) -> set[str]:
    return set(_PLACEHOLDER.findall(document.text)) - {""}


def _is_rooted(claim: PathClaim) -> bool:
    """Its first folder exists. Folders such as .github are in every project, so having one proves little."""
    base, folder, _ = claim.nearest
    return folder != base and not posixpath.basename(folder).startswith(".")


def _is_abridged(claim: PathClaim) -> bool:
    """As `shop-api/config.rs` is of `crates/shop-api/src/config.rs`."""
    *folders, name = claim.path.strip("/").split("/")
    longer = (iter(found.split("/")) for found in claim.repo.tree.named(name))
    is_in_text = (
        claim.form in ("span", "prose") and bool(folders) and not (claim.ref.found_elsewhere or _is_rooted(claim))
    )
    return is_in_text and any(all(folder in parts for folder in folders) for parts in longer)


def _is_a_route(claim: PathClaim) -> bool:
    return claim.path.startswith("/") and not (has_file_name(claim.path) and _is_rooted(claim))


def _used_by_a_command(claim: PathClaim) -> str | None:
    if claim.form == "argument":
        is_used = _is_rooted(claim) and is_code_file(claim.path)
    else:
        is_used = claim.form in ("script", "input") and "clone" not in claim.site.passage.source(claim.document)
    return claim.lacking if is_used and not claim.is_glob else None


def _drawn(claim: PathClaim) -> str | None:
    found, lost = claim.ref.neighbors
    fits = claim.form == "entry" and is_definite(claim.ref.mention) and found >= 2 and found > lost
    return f"{claim.lacking}, and most of the diagram is there" if fits else None


def _described(claim: PathClaim) -> str | None:
    is_whole = claim.form in ("span", "prose") and not claim.ref.bare and is_definite(claim.ref.mention)
    return claim.lacking if is_whole and starts_list_item(claim.ref.mention) else None


def _listed(claim: PathClaim) -> str | None:
    ref, (found, lost) = claim.ref, claim.ref.neighbors
    is_a_path = is_definite(ref.mention) or (claim.form == "span" and _is_rooted(claim) and not claim.is_glob)
    is_item = starts_list_item(ref.mention) and claim.site.passage.item and found >= max(2, lost)
    is_odd_one_out = claim.form == "span" and found >= 3 * lost > 0 and (not ref.bare or claim.path.endswith("/"))
    if claim.form in ("span", "prose") and is_a_path and (ref.missing_from_list or is_item or is_odd_one_out):
        return f"{'nothing has that name' if ref.bare else claim.lacking}, and the paths beside it are there"
    return None


def _in_a_real_folder(claim: PathClaim) -> str | None:
    """Only a file. Git does not track an empty folder, so one that never held a file may be there all the same."""
    is_a_file = claim.form in ("span", "prose") and has_file_name(claim.path) and not claim.is_glob
    return claim.lacking if is_a_file and _is_rooted(claim) else None


def _pointed_to(claim: PathClaim) -> str | None:
    is_pointed_to = is_said_to_exist(claim.site) or is_run_or_copied(claim.site)
    return claim.lacking if is_pointed_to and is_definite(claim.ref.mention) and claim.form != "entry" else None


def _empty_scope(claim: PathClaim) -> str | None:
    """A rule may list `src/**` and `lib/**` to suit any layout."""
    is_lost = claim.nearest.missing and (_is_rooted(claim) or not claim.ref.neighbors.found)
    return claim.lacking if claim.form == "scope" and is_lost else None


RULES: tuple[Rule[PathClaim], ...] = (
    NEEDS_PROOF,
    Rule("said-absent", "pass", lambda c: _said_in_the_file(c, "absent"), "the file says that it need not be there"),
    Rule("record", "pass", said("record"), "it stands in a changelog, or under a date"),
    Rule("any-project", "pass", speaks_of_any_project, "a skill or a template may speak of any project"),
    Rule("unreadable-folder", "unverified", hidden_folder, "a folder on the way cannot be read"),
    Rule("names-both", "pass", _names_both, "the line also gives the right path, so it names both on purpose"),
    Rule("wrong-case", "block", _wrong_case, "the path exists in other letter case"),
    Rule("still-found", "pass", _still_found, "it moved, and its name still finds it"),
    Rule("run-time", "pass", _made_at_run_time, "the program writes or reads it, and only a sample was deleted"),
    Rule("working-page", "pass", _is_a_working_page, "a prompt names deleted pages, which an agent may write again"),
    Rule("outlived", "block", lambda c: c.outlived_as_written, "the line was there when a commit took the path away"),
    Rule("own-name", "pass", _starts_with_own_name, "it starts with the repository's own name"),
    Rule("said-past", "pass", said("past"), "the text speaks of the past"),
    Rule(
        "outlived-short-form",
        "block",
        _outlived_short_form,
        "the line is outlived, and gives a bare name or a shortened path",
    ),
    Rule("said-made", "pass", lambda c: _said_in_the_file(c, "made"), "the text says that it is made, or planned"),
    Rule("found-elsewhere", "pass", _found_elsewhere, "another folder has a path that ends so"),
    Rule("build-output", "pass", lambda c: is_build_output(c.nearest.missing), "builds and tools make such paths"),
    Rule("once-there", "advise", lambda c: c.ending, "it once existed, but that falls short of proof"),
    Rule("route", "pass", _is_a_route, "it may be a web route, or a place on a machine"),
    Rule("said-elsewhere", "pass", said("elsewhere"), "the text speaks of another repository, branch or machine"),
    Rule("submodule", "pass", lambda c: could_be_in_a_submodule(c) and not _is_rooted(c), "a submodule may hold it"),
    Rule("placeholder", "pass", _is_a_placeholder, "the name looks made up, or is to be filled in"),
    Rule("near-twin", "advise", twin_of, "a path that differs only slightly exists"),
    Rule("abridged", "pass", _is_abridged, "a path has the same parts in the same order, with more between them"),
    Rule("said-example", "pass", said("example"), "the text gives it as an example"),
    Rule("command", "advise", _used_by_a_command, "a command runs it, reads it or enters it"),
    Rule("drawn", "advise", _drawn, "a diagram draws it among paths that exist"),
    Rule("pointed-to", "advise", _pointed_to, 'words such as "see" or "run" take it to be there'),
    Rule("real-folder", "advise", _in_a_real_folder, "it names a file, and its first folder exists"),
    Rule("described", "advise", _described, "it has a folder, and starts a list item or a table cell"),
    Rule("listed", "advise", _listed, "it stands among paths that exist"),
    Rule("empty-scope", "advise", _empty_scope, "a rule applies to a folder that is not there"),
    Rule("no-evidence", "pass", lambda _: True, "nothing shows that it is a path of this repository"),
)
