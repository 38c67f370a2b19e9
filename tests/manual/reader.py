"""Follows a page of the manual in a real shell, as its reader would."""

import itertools
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support import ROOT

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="the manual's commands are for a POSIX shell")
_VARYING = re.compile(r"\b[0-9a-f]{7}\b|https://github\.(?:com|example)")


def blocks_of(page):
    """The commands of each block, with the lines of output that the page shows, or None where it shows none."""
    for language, text in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```$", (ROOT / page).read_text(encoding="utf-8")):
        lines = text.splitlines()
        if language == "sh":
            yield lines, None
        else:
            shown = [line for line in lines if not line.startswith("$ ") and line != "..."]
            yield [line[2:] for line in lines if line.startswith("$ ")], shown


class Reader:
    """`filled` says what goes in place of the page's placeholders. `gh` stands in for GitHub's CLI."""

    def __init__(self, folder, filled, *, gh=None, prelude=""):
        self.here, self.filled, self.gh, self.prelude = folder, filled, gh, prelude
        self.state = folder.with_suffix(".state")
        folder.mkdir(exist_ok=True)
        self.state.write_text("")

    def follow(self, blocks):
        """A command may end with status 1 only where the page shows its output."""
        for commands, shown in blocks:
            out = ""
            for is_gh, lines in itertools.groupby(map(self._fill, commands), lambda line: line.startswith("gh ")):
                if is_gh:
                    out += "".join(self.gh(shlex.split(line)[1:], self.here) for line in lines)
                else:
                    out += self._shell("\n".join(lines), allowed=(0,) if shown is None else (0, 1))
            printed = iter(_VARYING.sub("", out).splitlines())
            assert [line for line in shown or () if _VARYING.sub("", line) not in printed] == [], out

    def _fill(self, line):
        for placeholder, value in self.filled.items():
            line = line.replace(placeholder, value)
        return line

    def _shell(self, commands, allowed):
        state = shlex.quote(self.state.as_posix())
        keep = f'{{ export -p; echo "#$(pwd -W 2> /dev/null || pwd)"; }} > {state}'
        script = f"source {state}\n{self.prelude}\ntrap {shlex.quote(keep)} EXIT\n{commands}"
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([shutil.which("bash"), "-ec", script], cwd=self.here, encoding="utf-8", **streams)
        assert done.returncode in allowed, f"{commands}\n{done.stdout}"
        self.here = self.here / self.state.read_text(encoding="utf-8").splitlines()[-1][1:]
        return done.stdout
