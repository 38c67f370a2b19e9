import re

from tests.manual.test_pages import PAGES, code_in, help_of


def test_the_manual_names_every_mode_and_no_other():
    lines = [code for text in PAGES.values() for code in code_in(text)]
    named = {mode for line in lines for mode in re.findall(r"driftgate specs ([a-z]+)(?!\S)", line)}
    offered = set(re.findall(r"(?:MODE|;)\s+([a-z]+):\s", help_of("specs")))
    assert named | {"status"} == offered
