import re

from tests.manual.test_pages import PAGES, help_of


def test_the_manual_names_every_mode_and_no_other():
    table = PAGES["docs/reference/specs.md"].partition("\n| Mode |")[2].partition("\n\n")[0]
    named = set(re.findall(r"(?m)^\| \[?`([a-z]+)`", table))
    offered = set(re.findall(r"(?:MODE|;)\s+([a-z]+):\s", help_of("specs")))
    assert named == offered
