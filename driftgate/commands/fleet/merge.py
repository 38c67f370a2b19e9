"""Joins the JSON of a sweep's shards."""

import glob
import json
import os
from collections.abc import Sequence
from typing import Any

from driftgate.commands.fleet.roster import is_name
from driftgate.core.errors import DriftgateError
from driftgate.reports.fleet.sweep import SCHEMA_VERSION, Sweep


def merged(patterns: Sequence[str], folder: str) -> Sweep:
    """Refuses anything but each shard of one sweep, once: a missing one would read as a clean part of the fleet."""
    paths = [path for pattern in patterns for path in _expanded(pattern)]
    sweep = Sweep(folder, {})
    numbers: list[int] = []
    total = 0
    for path in paths:
        try:
            data = _shard_in(path)
            total, stamp = total or data["shard"]["total"], data["stamp"]
            if numbers and (total != data["shard"]["total"] or _what_was_run(stamp) != _what_was_run(sweep.stamp)):
                raise DriftgateError(f"{path}: it is of another sweep than {paths[0]}: the hub or the options differ")
            if data["shard"]["number"] in numbers:
                raise DriftgateError(f"{path}: shard {data['shard']['number']} is given twice")
            if not 1 <= data["shard"]["number"] <= total:
                raise ValueError(data["shard"])
            numbers.append(data["shard"]["number"])
            _add(sweep, data)
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
            raise DriftgateError(f"{path}: it is not the JSON of `driftgate fleet --shard`") from None
    if len(numbers) < total:
        missing = next(number for number in range(1, total + 1) if number not in numbers)
        raise DriftgateError(f"shard {missing} of {total} is missing")
    return sweep


def _expanded(pattern: str) -> list[str]:
    """Neither the Action's `args` nor a Windows shell expands a pattern."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]


def _shard_in(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            data = json.load(file)
    except OSError as error:
        raise DriftgateError(f"{path}: {error.strerror}") from None
    if data["schema_version"] > SCHEMA_VERSION:
        raise DriftgateError(f"{path}: a later release wrote it: upgrade driftgate")
    return data


def _what_was_run(stamp: Any) -> Any:
    return {**stamp, "time": None}


def _add(sweep: Sweep, data: Any) -> None:
    sweep.stamp = min(sweep.stamp or data["stamp"], data["stamp"], key=lambda stamp: stamp["time"])
    if data["shard"]["number"] == 1:
        sweep.registry, sweep.skipped = data["registry"], data["skipped"]
    for entry in data["repositories"]:
        if not is_name(entry["name"]):
            raise ValueError(entry["name"])
        sweep.add(entry)
