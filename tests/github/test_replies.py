import pytest

from driftgate.formats.schema import TEXT, TEXTS, WHOLE_NUMBER, map_of, record
from driftgate.github.client import ApiError, Client
from driftgate.github.replies import SLUG
from tests.fake_github import TOKEN, Reply

THING = record(("id",), id=WHOLE_NUMBER, name=TEXT, home=record(("slug",), slug=SLUG), tags=map_of(TEXTS))


@pytest.mark.parametrize("reply", [{"id": 0}, {"id": 1, "name": None, "home": None, "added_later": [None]}])
def test_a_reply_with_what_is_needed_is_returned_as_it_came(github, reply):
    github.fail("GET", "/thing", Reply(200, reply))
    assert Client(TOKEN).get("/thing", shape=THING) == reply
    assert github.log[0].query == {}


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ([None], "the answer is not an object"),
        ({}, "the answer lacks `id`"),
        ({"id": None}, "the answer lacks `id`"),
        ({"id": True}, "`id` in the answer is not a whole number"),
        ({"id": 1, "name": 7}, "`name` in the answer is not text"),
        ({"id": 1, "home": {"slug": "../.."}}, "`home.slug` in the answer is not well formed"),
        ({"id": 1, "tags": {"a": ["b", None]}}, "`tags.a[1]` in the answer is not text"),
    ],
)
@pytest.mark.parametrize("method", ["get", "post", "patch"])
def test_a_malformed_reply_is_an_outage_that_names_the_fault(github, method, reply, fault):
    github.fail("*", "/thing", Reply(200, reply))
    with pytest.raises(ApiError) as caught:
        getattr(Client(TOKEN), method)("/thing", *[{}] * (method != "get"), shape=THING)
    assert (caught.value.kind, caught.value.message) == ("outage", f"{fault}; check GITHUB_API_URL")
    assert len(github.log) == 1


@pytest.mark.parametrize(("key", "reply"), [(None, [{"id": 1}, None]), ("things", {"things": [{"id": 1}, None]})])
def test_each_item_of_a_list_is_held_to_the_shape(github, key, reply):
    github.fail("GET", "/things", Reply(200, reply))
    with pytest.raises(ApiError, match=r"\[1\]` in the answer is not an object"):
        Client(TOKEN).pages("/things", key, shape=THING)


@pytest.mark.parametrize("reply", [Reply(422, {"errors": 7}), Reply(200, b"[" * 100_000)], ids=["errors", "deep"])
def test_a_malformed_refusal_or_an_endless_nesting_is_an_error_too(github, reply):
    github.fail("POST", "/thing", reply)
    with pytest.raises(ApiError):
        Client(TOKEN).post("/thing", {})
