"""Fails each request of a run in turn. The requests are taken from a clean run, so a new one is covered at once."""

import re
from typing import NamedTuple

import requests

from driftgate.github.client import retry_budget_for

FAILURES = (502, "timeout", "drop")
MAX_PAUSES_LENGTH = 15  # seconds in one run


class Outage(NamedTuple):
    method: str
    path: str
    position: int
    how: object
    after: bool
    lasts: str  # "once", "every try" of this request, or "onward" for all that follow


def outages(github, monkeypatch, clean):
    """Yields with each outage in place. `clean` is the log of a run that met none."""
    _shorten_stalls(github, monkeypatch)
    sent = [(request.method, request.path) for request in clean]
    assert sent
    for outage in _every_outage(sent):
        retry_budget_for.cache_clear()  # each run is a process of its own
        github.log.clear()
        github.sleeps.clear()
        print(outage)  # shown if the test fails
        _inject(github, outage, sent)
        yield outage
        github.recover()
        assert (github.log[outage.position].method, github.log[outage.position].path) == outage[:2]
        assert github.log[outage.position].status in (502, None)
        assert sum(github.sleeps) <= MAX_PAUSES_LENGTH


def _every_outage(sent):
    for position, (method, path) in enumerate(sent):
        if method == "GET":  # a read has no effect to be before or after, and one failure is simply retried
            kinds = [(how, False, "every try") for how in FAILURES]
        else:
            kinds = [(how, after, "once") for how in FAILURES for after in (False, True)]
            kinds += [(502, False, "onward"), ("drop", True, "onward")]
        yield from (Outage(method, path, position, *kind) for kind in kinds)


def _inject(github, outage, sent):
    if outage.lasts == "onward":
        github.fail("*", "", outage.how, skip=outage.position, after=outage.after, times=None)
        return
    earlier = sent[: outage.position].count(outage[:2])
    times = 1 if outage.lasts == "once" else 3
    github.fail(outage.method, f"^{re.escape(outage.path)}$", outage.how, skip=earlier, after=outage.after, times=times)


def _shorten_stalls(github, monkeypatch):
    """Only a request that will get no answer has a short timeout, so that a slow machine adds no failure."""
    send = requests.Session.request

    def request(session, method, url, **options):
        if not github.will_stall(method, url.removeprefix(github.url).partition("?")[0]):
            return send(session, method, url, **options)
        try:
            return send(session, method, url, **options | {"timeout": (options["timeout"], 0.001)})
        finally:
            assert github.stalled.acquire(timeout=30)

    monkeypatch.setattr(requests.Session, "request", request)
