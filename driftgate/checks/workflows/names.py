"""The names under which jobs report their status checks."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.workflows.evaluate import ANY_TEXT, render
from driftgate.checks.workflows.matrix import Leg, leaves, matrix_context
from driftgate.checks.workflows.simulate import Job, Run
from driftgate.checks.workflows.triggers import Outcome
from driftgate.checks.workflows.values import as_text
from driftgate.core.finding import Place

_MAX_MATRIX_NAME_LENGTH = 100


class Name(NamedTuple):
    text: str  # with ANY_TEXT for what is not known
    job_id: str
    place: Place
    gates: tuple[Outcome, ...]  # of the jobs that must run for this name to appear

    @property
    def exact(self) -> bool:
        return ANY_TEXT not in self.text

    def may_be(self, wanted: str) -> bool:
        first, *pieces = self.text.lower().split(ANY_TEXT)
        rest = wanted.lower()
        if not pieces or not rest.startswith(first):
            return rest == first
        rest = rest[len(first) :]
        for piece in pieces[:-1]:
            if piece not in rest:
                return False
            rest = rest[rest.index(piece) + len(piece) :]
        return rest.endswith(pieces[-1])


def check_names(jobs: dict[str, Job]) -> Iterator[Name]:
    """A skipped job still reports, but as written: with no matrix values, expressions or called jobs."""
    for job in jobs.values():
        label = job.node.get("name")
        written = label.text.strip() if label and label.text.strip() else job.id
        place, uses = job.workflow.place(label or job.node), job.node.get("uses")
        if job.outcome.runs is False:
            yield Name(written, job.id, place, ())
        for run in job.runs:
            for text in _spellings(written, run):
                gates = (job.outcome,) if uses or text != written else ()
                if uses is None:
                    yield Name(text, job.id, place, gates)
                elif run.called is None:
                    yield Name(f"{text} / {ANY_TEXT}", job.id, job.workflow.place(uses), gates)
                for inner in check_names(run.called or {}):
                    yield Name(f"{text} / {inner.text}", job.id, place, gates + inner.gates)


def _spellings(written: str, run: Run) -> list[str]:
    """Where GitHub does not document which form it takes, every form counts."""
    text = render(written, run.contexts).strip()
    computed = "${{" in written
    if run.leg is None or (computed and "matrix" in written.partition("${{")[2]):
        return [text]
    if isinstance(run.leg, Leg):
        forms = [_with_values(text, run.leg.own), _with_values(text, matrix_context(run.leg))]
    else:
        forms = [f"{text} ({ANY_TEXT}"]
    forms += [form[: _MAX_MATRIX_NAME_LENGTH - 3] + "..." for form in forms if len(form) > _MAX_MATRIX_NAME_LENGTH]
    return list(dict.fromkeys([*forms, text] if computed else forms))


def _with_values(text: str, values: object) -> str:
    shown = ", ".join(filter(None, map(as_text, leaves(values))))
    return f"{text} ({shown})" if shown else text
