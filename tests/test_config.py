import pytest

from driftgate.core.config import Config, Selection


def test_house_style_is_off_until_asked_for():
    assert "text.ascii" not in Config({}).enabled()
    assert "text.invisible" in Config({}).enabled()
    assert "text.ascii" in Config({"extend-select": ["text.ascii"]}).enabled()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"select": ["carried.stale", "policy"]}, ["carried.stale", "policy.weakened"]),
        ({"select": ["carried.stale"], "ignore": ["carried"]}, ["carried.stale"]),
        ({"select": ["carried.stale", "policy"], "ignore": ["policy"]}, ["carried.stale"]),
    ],
)
def test_the_most_exact_selector_wins_and_ignore_wins_a_tie(settings, expected):
    assert Config(settings).enabled() == expected


def test_options_outrank_the_config_and_the_config_outranks_the_hub():
    config = Config({"ignore": ["text.ascii"]}, {"extend-select": ["text.ascii", "text.spelling"]})
    assert "text.ascii" not in config.enabled()
    assert "text.spelling" in config.enabled()
    assert config.enabled(Selection(select=["text.ascii"])) == ["text.ascii"]


def test_lists_add_to_the_hubs_and_values_replace_them():
    config = Config({"text": {"locale": "en-GB", "words": ["b"]}}, {"text": {"locale": "en-US", "words": ["a"]}})
    assert config.options("text") == {"locale": "en-GB", "words": ["a", "b"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\nexlude: [a]", ".driftgate.yml:2: unknown key `exlude` (did you mean exclude?)"),
        ("ignore: [carried.stail]", "no check or group is named carried.stail (did you mean carried.stale?)"),
        ("exclude: docs/", ".driftgate.yml:1: `exclude` must be a list"),
        ("- a", "the file must be a mapping"),
        ("hub: [\n", "not valid YAML"),
        ("version: 2\nfuture: 1", "upgrade driftgate"),
        ("version: one", "`version` must be a whole number"),
    ],
)
def test_a_bad_config_is_one_error_that_names_the_cause(repo, text, message):
    run = repo.write({".driftgate.yml": text}).driftgate("audit")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


@pytest.mark.parametrize("data", [b"", b"# nothing yet\n", b"ignore:\n", "version: 1\r\n".encode("utf-16")])
def test_an_empty_or_oddly_saved_config_is_fine(repo, data):
    assert repo.write({".driftgate.yml": data}).driftgate("audit").status == 0
