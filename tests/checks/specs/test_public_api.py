import pytest

from driftgate.checks.specs.modes.public_api import javascript_api, python_api
from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document

PYTHON = '''\
"""Bills customers.

More."""
raise SystemExit("never run")
class Invoice:
    """One bill."""
    def __init__(self): raise ValueError
    async def send(self):
        """Sends it
        once.
        Args: none"""
        def inner(): raise KeyError
        try: raise errors.Refused("no")
        except OSError as error: raise error
    def _hidden(self): pass
def _private(): pass
if True:
    def total(): pass
'''


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_python_names_docstrings_and_errors(encoding):
    api = python_api(Document("a.py", PYTHON.replace("\n", "\r\n").encode(encoding)))
    assert api == (
        "Bills customers.",
        [
            ("Invoice", "One bill.", ("ValueError",)),
            ("Invoice.send", "Sends it once.", ("Refused",)),
            ("total", "", ()),
        ],
    )


def test_python_all_decides_what_is_public():
    api = python_api(Document("a.py", b'__all__ = ["_b"]\ndef a(): pass\ndef _b(): pass\n'))
    assert [name.name for name in api.names] == ["_b"]


def test_broken_python_names_its_line():
    with pytest.raises(Unreadable, match=r"a\.py:2: it is not valid Python"):
        python_api(Document("a.py", b"x = 1\ndef (\n"))


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("export async function* a() {}\nexport const enum B {}\nexport abstract class C {}", ["a", "B", "C"]),
        ("export { a, b as c, type D, e as default }", ["a", "c", "D", "e"]),
        ("export { a } from './a'\nexport * from './b'", []),
        ("const r = /[`']\\//; export const {a, b: c} = o\n/// d\n// e\nexport let f = /* g */ 1", ["a", "c", "f"]),
        ("export default App;", ["App"]),
        ("export default class extends Base {}", ["default"]),
        ("module.exports = { a, b: f(1, x), async c() { y, z } }\nexports.d = 1", ["a", "b", "c", "d"]),
        ("// export const a = 1\nconst s = `\nexport const b = 1`\n/* it's */ export type C = 1", ["C"]),
        ("const url = 'http://x/*'; export const a = 1", ["a"]),
    ],
)
def test_exported_names(code, names):
    assert [name.name for name in javascript_api(Document("a.ts", code.encode())).names] == names


def test_jsdoc_summary():
    code = b"/**\n * Retries a call.\n * @param n tries\n */\nexport function retry(n) {}\n"
    assert javascript_api(Document("a.js", code)).names == [("retry", "Retries a call.", ())]
