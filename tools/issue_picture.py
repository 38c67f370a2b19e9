"""Draws an issue's body much as GitHub shows it: python tools/issue_picture.py BODY.md PICTURE.png"""

import os
import shutil
import sys
from pathlib import Path

import pyromark
from playwright.sync_api import sync_playwright

from driftgate.commands.issue import TITLE

STYLE = """
body { margin: 0; padding: 20px; background: #fff; color: #1f2328; font: 14px/1.5 "Liberation Sans", Arial, sans-serif }
h1 { margin: 0 0 12px; font-size: 22px; font-weight: normal }
main { padding: 2px 16px; border: 1px solid #d1d9e0; border-radius: 6px }
h3 { margin: 18px 0 8px }
p, ul, details { margin: 10px 0 }
ul { padding-left: 28px }
li:has(> input) { list-style: none; margin-left: -24px }
a { color: #0969da; text-decoration: none }
code { padding: 1px 5px; border-radius: 5px; background: #eff1f3; font: 12px "Liberation Mono", monospace }
hr { height: 2px; border: 0; background: #d1d9e0 }
"""


def draw(body: str, picture: str) -> None:
    """The worst entry is unfolded."""
    html = pyromark.html(body, options=pyromark.Options.ENABLE_TASKLISTS).replace('disabled=""', "")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))
        page = browser.new_page(viewport={"width": 860, "height": 200}, device_scale_factor=1.5, offline=True)
        page.set_content(f"<style>{STYLE}</style><h1>{TITLE}</h1><main>{html}</main>")
        page.click("h3 + details > summary", position={"x": 4, "y": 8})
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    draw(Path(sys.argv[1]).read_text(encoding="utf-8"), sys.argv[2])
