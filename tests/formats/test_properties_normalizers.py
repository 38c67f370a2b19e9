"""What must not change a comparison, and what must survive being stored."""

from hypothesis import given
from hypothesis import strategies as st

from driftgate.checks.live.rulesets import differences
from driftgate.checks.live.values import same, shown
from driftgate.github.issue_state import Held, State, read_body, state_line
from driftgate.hub.units import normalize
from driftgate.repo.attributes import Attributes
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import Tree, TreeEntry
from driftgate.reports.issue import MARKER
from tests.formats.test_properties import NAMES, SEEDED, TEXTS

SHAS = st.text("0123456789abcdef", min_size=40, max_size=40)
WORDS = st.text("abc.-", min_size=1, max_size=6)
SECTIONS = st.lists(st.tuples(st.sampled_from(["*", "*.py", "*.md", "src/*.py"]), st.sampled_from(["lf", "crlf"])))


class OneFile(Tree):
    def __init__(self, path, text):
        super().__init__({path: TreeEntry("100644", "")})
        self.text = text

    def _content(self, path, entry):
        return self.text.encode()


@SEEDED
@given(SHAS, NAMES, TEXTS)
def test_normalizing_masks_pins_and_needs_and_nothing_else(sha, needs, rest):
    text = f"  needs: [{', '.join(needs)}]\n  uses: a/b@{sha} # v1\nrest: {rest}"
    assert normalize(text) == f"  needs: <needs>\n  uses: a/b@<pin>\nrest: {rest}"
    assert normalize(normalize(text)) == normalize(text)


@SEEDED
@given(NAMES, st.data())
def test_a_ruleset_differs_by_its_members_and_not_by_their_order(names, data):
    def ruleset(names):
        conditions = {"ref_name": {"include": names, "exclude": []}}
        return {
            "target": "branch",
            "enforcement": "active",
            "conditions": conditions,
            "rules": [{"type": name} for name in names],
        }

    shuffled = data.draw(st.permutations(names))
    assert list(differences(ruleset(names), ruleset(shuffled))) == []
    assert len(list(differences(ruleset(names), ruleset(shuffled[1:])))) == 2
    assert shown(ruleset(names)) == shown(ruleset(shuffled))
    assert same(ruleset(names), ruleset(shuffled) | {"added": None})


@SEEDED
@given(SECTIONS)
def test_the_last_matching_line_or_section_wins(sections):
    expected = next((value for glob, value in reversed(sections) if glob != "*.md"), None)
    lines = "".join(f"{glob} eol={value}\n" for glob, value in sections)
    assert Attributes(OneFile(".gitattributes", lines)).of("src/a.py").get("eol") == expected
    lines = "".join(f"[{glob}]\nend_of_line = {value}\n" for glob, value in sections)
    setting = EditorConfig(OneFile(".editorconfig", lines), "end_of_line").setting_for("src/a.py")
    assert (setting and setting.value) == expected


@SEEDED
@given(
    st.lists(
        st.builds(Held, WORDS, WORDS, st.just("drift"), st.none() | st.tuples(WORDS), st.tuples(WORDS), st.just(1))
    ),
    st.dictionaries(WORDS, WORDS),
    TEXTS,
)
def test_the_issue_gives_back_its_state_whatever_is_written_below(held, digests, below):
    state = State(held, digests, ["--hub"])
    body = read_body(f"{MARKER}\n{state_line(state)}\n{below}")
    assert (body.state, body.below) == (state, below)
