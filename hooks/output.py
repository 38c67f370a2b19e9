"""A hook's terse output. A hook that finds nothing never imports this."""

from collections.abc import Iterator, Mapping

from driftgate.core.finding import Finding
from driftgate.reports.closing import Fixable, how_to_silence, not_checked, offered
from driftgate.reports.escape import terminal
from driftgate.reports.lines import plural
from driftgate.reports.places import Entry, entries
from driftgate.reports.terse import headline, qualified, terse


def print_findings(
    findings: list[Finding],
    titles: Mapping[str, str],
    *,
    fixed: int,
    elsewhere: int,
    offer: Fixable | None,
    hook_id: str,
) -> None:
    """`fixed` and `elsewhere` count other problems that fail this call: those it mended, or another call prints."""
    proven = entries([finding for finding in findings if finding.blocking], titles, in_full=False)
    unseen = entries([finding for finding in findings if not finding.blocking], titles, in_full=False)
    problems = [finding for entry in proven for finding in entry.cause.findings]
    output = [line for entry in (*proven, *unseen) for line in _entry(entry)]
    if silencing := how_to_silence(problems):
        output.append(f"{silencing}.")
    clauses = [
        problems and plural(len(problems), "problem") + offered(offer),
        fixed and f"{plural(fixed, 'problem')} fixed: review the change, `git add` it and commit again",
        elsewhere and f"{plural(elsewhere, 'problem')} outside these files, which `driftgate-hook {hook_id}` lists",
    ]
    failure, unchecked = [clause for clause in clauses if clause], not_checked(findings)
    if failure:
        output.append("; ".join(filter(None, [*failure, unchecked])))
    else:
        output.append(f"Incomplete: {unchecked}, which does not stop the commit")
    print("\n".join(map(terminal, output)))


def _entry(entry: Entry) -> Iterator[str]:
    first, *others = entry.cause.findings
    if not others:
        yield from terse(first)
        return
    # Each place is a whole line of its own, as editors and `grep` expect.
    is_one_run = len(entry.runs) == 1
    if not is_one_run:
        yield qualified(first, entry.heading)
        yield from (f"    {line}" for line in entry.shared)
    for details, run in entry.runs.items():
        yield from map(headline, run)
        yield from (f"    {line}" for line in (entry.shared if is_one_run else details))
