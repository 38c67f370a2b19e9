import pytest

from driftgate.formats.ranges import leading_numbers, parse_range


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (">=3.10", "3.10 3.10.2 3.14 4", "3.9 3.9.20 2"),
        (">=3.10,<3.13", "3.12.9", "3.13 3.13.0"),
        (">= 3.8, != 3.9.0", "3.8 3.9", "3.7"),
        ("~=3.10", "3.13", "4.0 3.9"),
        ("~=3.10.2", "3.10 3.10.5", "3.11 3.10.1"),
        ("==3.12.*", "3.12 3.12.4", "3.13"),
        ("<=3.12", "3.12.4", "3.13"),
        ("^3.9", "3.13", "4.0 3.8"),
        ("^0.9.2", "0.9.5", "0.10"),
        ("^18.18 || >=20.9.0", "18 18.20 20 24", "19 18.17 20.8.1"),
        ("~20.11", "20 20.11.1", "20.12"),
        ("22.x", "22.3.0", "24 20"),
        ("18 - 20", "20.19", "22 16"),
        (">=v20 <23", "22", "23"),
        ("~> 3.2", "3.4", "4.0 3.1"),
        (">=1.24.3", "1.24 1.25", "1.24.2"),
        (">=3.13.0a1", "3.13", "3.12"),
    ],
)
def test_what_a_range_allows(text, inside, outside):
    allowed = parse_range(text)
    assert [v for v in f"{inside} {outside}".split() if allowed.allows(leading_numbers(v))] == inside.split()


@pytest.mark.parametrize("text", ["", "*", "lts", ">=18 || latest", "${node}", "please use 20"])
def test_other_text_is_no_range(text):
    assert parse_range(text) is None
