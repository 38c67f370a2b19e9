"""The time of a run, which SOURCE_DATE_EPOCH fixes."""

import os
import time

from driftgate.core.errors import DriftgateError


def stamp_time() -> str:
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    if fixed and not (fixed.isascii() and fixed.isdigit() and len(fixed) <= 11):
        raise DriftgateError(f"SOURCE_DATE_EPOCH must be a number of seconds, not {fixed}")
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(int(fixed) if fixed else None))
