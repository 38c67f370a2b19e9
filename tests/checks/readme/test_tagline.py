import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import brief

MODEL = {"sections": []}
README = "# Shop\n\nA shop.\n\n[Image](https://hub.docker.com/r/acme/shop)\n"
PUBLISHES = {"publish": [{"target": "docker"}]}


@pytest.fixture
def docker_hub(monkeypatch, github):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.answer = [], 200, {"description": "A shop."}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DRIFTGATE_DOCKER_HUB_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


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
    assert audit("docker-hub", README, MODEL, "--live") == []
    assert brief(audit("docker-hub", README, MODEL, entry=PUBLISHES), "level") == [("unverified",)]
    assert audit("tagline", README, MODEL, "--live", entry=PUBLISHES) == []
    assert docker_hub.asked == []
    assert audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES) == []
    assert docker_hub.asked == [("/v2/repositories/acme/shop/", None)]


@pytest.mark.parametrize(("readme", "confidence"), [(README, "high"), ("# Shop\nA shop.\n", "medium")])
def test_a_differing_short_description(audit, docker_hub, readme, confidence):
    docker_hub.answer = {"description": "Old."}
    assert brief(audit("docker-hub", readme, MODEL, "--live", entry=PUBLISHES), "confidence", "message") == [
        (confidence, 'the short description of acme/shop on Docker Hub is "Old."')
    ]


@pytest.mark.parametrize(("status", "answer"), [(404, {}), (500, {}), (200, []), (200, {"description": 1})])
def test_a_failure_is_unverified(audit, docker_hub, status, answer):
    docker_hub.status, docker_hub.answer = status, answer
    findings = audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES)
    assert brief(findings, "level", "subject") == [("unverified", "acme/shop")]


def test_no_answer_is_unverified(audit, docker_hub):
    docker_hub.shutdown()
    docker_hub.server_close()
    assert brief(audit("docker-hub", README, MODEL, "--live", entry=PUBLISHES), "level", "message") == [
        (
            "unverified",
            "the short description of acme/shop on Docker Hub could not be read: Docker Hub could not be reached",
        )
    ]
