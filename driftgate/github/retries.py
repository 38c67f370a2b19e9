"""What a failing GitHub may cost one process in all, however many repositories it audits."""

from functools import cache

MAX_PAUSED = 600.0  # seconds between tries; after that, each request gets one try
MAX_LOST = 600.0  # seconds in requests that ended in an outage; after that, none is sent


class RetryBudget:
    def __init__(self) -> None:
        self.paused = 0.0
        self.lost = 0.0

    @property
    def is_lost(self) -> bool:
        return self.lost >= MAX_LOST

    def grants(self, pause: float) -> bool:
        if self.is_lost or self.paused + pause > MAX_PAUSED:
            return False
        self.paused += pause
        return True


@cache
def retry_budget_for(url: str, token: str) -> RetryBudget:
    """Each token has its own, as it has its own rate limit."""
    return RetryBudget()
