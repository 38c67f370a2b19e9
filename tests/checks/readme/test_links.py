from tests.support import brief

NAMES = {
    "linkNaming": [
        {"kind": "shield", "suffix": "-img"},
        {"kind": "external", "suffix": "-url"},
        {"kind": "distribution", "suffix": "-url"},
        {"kind": "local", "suffix": ""},
    ],
    "distribution": {"urlPrefixes": ["https://git.example/{slug}", "https://pkg.example/{owner}/"]},
    "canonicalLinks": [
        {"name": "home-url", "repoPath": ""},
        {"name": "log-url", "repoPath": "/commits", "prefix": True},
        {"name": "pkg-url", "match": "^https://pkg", "perTarget": True},
    ],
}
GROUPS = {
    "directiveComments": ["lint"],
    "linkGroups": [{"name": "Files", "holds": "local"}, {"name": "Web", "holds": "external"}],
}
TOOLS = {"tools": [{"name": name, "link": f"https://{name}.example/", "description": "A tool."} for name in "abcd"]}


def test_names_by_kind_and_destination(audit, replacements):
    readme = """\
        [a][shop] and [b][shop], ![c][logo-url], [guide-url].
        ```
        [code]: https://x.example
        ```
        [shop]: https://git.example/Acme/shop/
        [logo-url]: https://x.example/logo.png
        [guide-url]: ./GUIDE.md
        [sibling-url]: https://git.example/acme/shop-tools
        [log-url]: https://git.example/acme/shop/commits/main
        [next-url]: https://git.example/acme/shop/commits/next
        [pkg-url]: https://pkg.example/acme/shop
        [tags-url]: https://pkg.example/acme/shop/tags
        [unused-img]: https://x.example/a.svg
        """
    findings = audit("links", readme, NAMES)
    assert brief(findings, "line", "subject") == [(5, "shop"), (6, "logo-url"), (7, "guide-url")]
    assert replacements(findings)[0] == [
        (1, "[a][home-url] and [b][home-url], ![c][logo-url], [guide-url]."),
        (5, "[home-url]: https://git.example/Acme/shop/"),
    ]
    assert replacements(findings)[2] == []


def test_several_packages_take_a_prefix(audit):
    readme = "[pkg-url]: https://pkg.example/acme/one\n[second-pkg-url]: https://pkg.example/acme/two\n"
    assert brief(audit("links", readme, NAMES), "message") == [
        ("[pkg-url] points at https://pkg.example/acme/one, which the hub names [one-pkg-url]",)
    ]


def test_an_unknown_owner_is_unverified(repo, hub):
    hub.commit({"spec/readme-sections.json": NAMES})
    repo.commit({"README.md": "[x]: https://git.example/acme/shop\n"})
    assert brief(repo.findings("readme.links", "--hub", hub), "level") == [("unverified",)]


def test_groups(audit):
    readme = """\
        <!-- Files -->
        [early]: a.md

        Text.

        <!-- Web -->
        <!-- lint-disable -->
        [site]: https://x.example
        [stray]: b.md
        <!-- Files -->
        [guide]: c.md
        <!-- Other -->
        [more]: d.md
        """
    assert brief(audit("links", readme, GROUPS), "line", "message") == [
        (2, "not in a link group at the foot of the file: [early]"),
        (9, '[stray] is in the group "Web", but belongs in "Files"'),
        (10, 'the link group "Files" is out of order'),
        (12, '"Other" is not one of the link groups'),
    ]


def test_tools_in_tables_and_lists(audit, hub, replacements):
    hub.commit({"spec/third-party-tools.json": TOOLS})
    readme = """\
        ## Third-Party Tools
        | Tool | Role |
        | --- | --- |
        | [a](https://a.example) | A tool. |
        | [B][b] | Runs in **CI**. |
        | [own](https://own.example) | Ours. |

        - [c](https://c.example/): A tool.
        - d
        ## Other
        - [a](https://elsewhere.example)

        [b]: https://old.example
        """
    findings = audit("tools", readme, {})
    assert brief(findings, "line", "message") == [
        (5, 'B links to https://old.example and is described as "Runs in CI."'),
        (9, "d has no link and has no description"),
    ]
    assert replacements(findings) == [[(13, "[b]: https://b.example/"), (5, "| [B][b] | A tool. |")], []]
