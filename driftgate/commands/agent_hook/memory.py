"""What each conversation has been told, kept in the git directory as one numbered folder for each message."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from driftgate.core.finding import Finding, short_digest, split_known
from driftgate.reports.output import hand_over, make_folders, put

MAX_CONVERSATIONS = 50
_FINDINGS = "findings"


class Memory:
    """One conversation's, as it stood when this was made. Raises `OSError`."""

    def __init__(self, git_folder: str, conversation: str) -> None:
        self._folder = Path(git_folder, "driftgate", "told", short_digest(conversation, 24))
        self._told: list[str] = []
        self.messages = 0
        while (message := self._folder / str(self.messages)).exists():
            self._told += (message / _FINDINGS).read_text("ascii", "replace").splitlines()
            self.messages += 1

    def untold(self, findings: Sequence[Finding]) -> list[Finding]:
        """A finding is known as the baseline knows it, so its line may move or be reworded."""
        fingerprints = {_digest(finding): finding.fingerprint for finding in findings}
        rows = (row.partition(" ") for row in self._told)
        return split_known(findings, [(fingerprints[key], anchor) for key, _, anchor in rows if key in fingerprints])[1]

    def claim(self, findings: Sequence[Finding]) -> bool:
        """Takes the next message for these. False if another process has just taken it."""
        make_folders(str(self._folder))
        draft, message = Path(tempfile.mkdtemp(dir=self._folder)), self._folder / str(self.messages)
        try:
            hand_over(str(draft))
            put(str(draft / _FINDINGS), (f"{_digest(one)} {one.anchor}\n".encode() for one in findings))
            # On every system this is one step, which fails if the name is taken, and no lock outlives a crash.
            draft.rename(message)
        except OSError:
            shutil.rmtree(draft, ignore_errors=True)
            if message.exists():
                return False
            raise
        self._forget_the_oldest()
        return True

    def _forget_the_oldest(self) -> None:
        with suppress(OSError):  # another process may be doing the same
            others = [folder for folder in self._folder.parent.iterdir() if folder != self._folder]
            for folder in sorted(others, key=os.path.getmtime, reverse=True)[MAX_CONVERSATIONS - 1 :]:
                shutil.rmtree(folder)


def _digest(finding: Finding) -> str:
    """Its id, less the number that a repeat gets from its order in the file."""
    return finding.id.partition("-")[0]
