"""Compares the product's surface with a frozen one, to which a later release may only add."""

import re

TYPES = {dict: "object", list: "list", str: "text", bool: "flag", int: "number", float: "number"}


def keys(value, path=""):
    """Every key of a JSON value with its type, such as `.findings[].line number`. A null gives only the key."""
    found = {path, f"{path} {TYPES[type(value)]}"} if value is not None else {path}
    if isinstance(value, dict):
        return found.union(*(keys(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        return found.union(*(keys(member, f"{path}[]") for member in value))
    return found


def assert_takes(repo, command, usages):
    """Each usage is a flag, then a value for it if it takes one, or all its choices between bars."""
    run = repo.driftgate(command, "--help")
    assert run.status == 0, run.err
    assert {usage.split()[0] for usage in usages} - set(re.findall(r"--[\w-]+", run.out)) == set()
    for usage in usages:
        flag, *values = re.split(r"[ |]", usage)
        for words in [(flag, value) for value in values] or [(flag,)]:
            run = repo.driftgate(command, *words, "--help")  # the words before `--help` are parsed first
            assert run.status == 0, run.err
