import pytest

from tests.support import brief

MODEL = {"sections": []}
README = "# Shop\n\nA shop.\n\n[Image](https://hub.docker.com/r/acme/shop)\n"
PUBLISHES = {"publish": [{"target": "docker"}]}
IMAGE = "http://127.0.0.1:9/v2/repositories/acme/shop/"


@pytest.fixture
def docker_hub(servers, github):
    servers.add_passthru(github.url + "/")
    return servers


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("# Shop\n<!-- note -->\n\nA shop &amp; more.\\\nSee [this](x).\n", []),
        ("Shop\n====\n" + "x" * 100, []),
        ("# Shop\n" + "x" * 101, ["the tagline has 101 characters, and the limit is 100"]),
        ("# Shop\nSee https://x.example\n", ["the tagline holds a link"]),
        ("# Shop\n![Build](b.svg)\n", ["no tagline follows the title"]),
        ("# Shop\n## Use\nText.\n", ["no tagline follows the title"]),
        ("Text.\n", ["there is no title, and so no tagline under it"]),
    ],
)
def test_the_form(audit, text, messages):
    assert [finding["message"] for finding in audit("tagline", text, MODEL)] == messages


def test_markup_is_edited_away(audit, replacements):
    assert replacements(audit("tagline", "# Shop\n\nA **fast** [shop](x)\n", MODEL)) == [[(3, "A fast shop")]]


def test_the_registry_outranks_the_readme(audit, replacements):
    history = {"HISTORY.md": "# Shop\n\nA shop.\n"}
    assert audit("tagline", README, MODEL, files=history) == []
    findings = audit("tagline", README, MODEL, entry={"description": "A store."})
    assert brief(findings, "path") == [("HISTORY.md",), ("README.md",)]
    assert replacements(findings) == [[(3, "A store.")]] * 2


def test_about(audit, github):
    assert brief(audit("about", README, MODEL), "level") == [("unverified",)]
    github.repo.fields["description"] = None
    assert brief(audit("about", README, MODEL, "--live"), "message") == [("GitHub's About text is empty",)]
    github.repo.fields["description"] = "A shop."
    assert audit("about", README, MODEL, "--live") == []


def test_docker_hub_is_asked_only_live_and_for_a_publisher(audit, docker_hub):
    image = docker_hub.get(IMAGE, json={"description": "A shop."})
    assert audit("docker-hub", README, MODEL, "--live") == []
    assert brief(audit("docker-hub", README, MODEL, entry=PUBLISHES), "level") == [("unverified",)]
    assert audit("tagline", README, MODEL, "--live", entry=PUBLISHES) == []
    assert image.call_count == 0
    assert audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES) == []
    assert [call.request.headers.get("Authorization") for call in image.calls] == [None]


@pytest.mark.parametrize(("readme", "confidence"), [(README, "high"), ("# Shop\nA shop.\n", "medium")])
def test_a_differing_short_description(audit, docker_hub, readme, confidence):
    docker_hub.get(IMAGE, json={"description": "Old."})
    assert brief(audit("docker-hub", readme, MODEL, "--live", entry=PUBLISHES), "confidence", "message") == [
        (confidence, 'the short description of acme/shop on Docker Hub is "Old."')
    ]


@pytest.mark.parametrize(("status", "answer"), [(404, {}), (500, {}), (200, []), (200, {"description": 1})])
def test_a_failure_is_unverified(audit, docker_hub, status, answer):
    docker_hub.get(IMAGE, status=status, json=answer)
    findings = audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES)
    assert brief(findings, "level", "subject") == [("unverified", "acme/shop")]


def test_no_answer_is_unverified(audit, docker_hub):
    assert brief(audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES), "level", "message") == [
        (
            "unverified",
            "the short description of acme/shop on Docker Hub could not be read: Docker Hub could not be reached",
        )
    ]
