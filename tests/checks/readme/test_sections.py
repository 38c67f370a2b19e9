from tests.support import brief

MODEL = {
    "sections": [
        {"name": "Status", "ordinal": 1, "required": "always", "subsections": ["Builds"]},
        {"name": "Overview", "ordinal": 2, "retiredNames": ["About"]},
        {"name": "Install", "ordinal": 3, "required": "always", "notApplicableTo": ["docs"]},
        {"name": "Help", "ordinal": 4, "required": "public"},
        {"name": "License", "ordinal": 5, "required": "always", "last": True},
    ]
}
GOOD = "# Shop\n## status <!-- x -->\n### Builds\n## Ours\n## Install\n## License\n```\n## Status\n```\n"
SHIELDS = {
    "deprecatedShields": [{"match": "old.example", "label": "the old badge"}],
    "shieldClasses": [
        {
            "trigger": {"kind": "always"},
            "shields": [
                {"label": "stable", "match": "/v/", "forbidQuery": "pre", "in": "Status > Builds"},
                {"label": "preview", "match": "/v/", "requireQuery": "pre", "in": "Status > Builds"},
                {"label": "license", "match": "/license/", "in": "License", "exclusive": True},
            ],
        },
        {"trigger": {"kind": "publish", "target": "npm"}, "shields": [{"label": "npm", "match": "/npm/"}]},
    ],
}


def test_nothing_applies_where_the_hub_declares_nothing(repo, hub):
    hub.commit({"spec/files.json": {"baseline": []}})
    repo.commit({"README.md": "# Shop\n"})
    checks = repo.report("--select", "readme", "--hub", hub)["checks"]
    assert {check["status"] for check in checks if check["id"].startswith("readme.")} == {"n/a"}


def test_a_conforming_readme_passes_without_live_state(audit):
    assert audit("sections", GOOD, MODEL) == []


def test_missing_sections_and_the_exempt_type(audit):
    assert brief(
        audit("sections", "## Status\n### License\n", MODEL, entry={"types": ["docs"]}), "line", "message"
    ) == [
        (1, '"Status" has no subsection "Builds"'),
        (2, '"License" is a level-3 heading, not a section of its own'),
    ]
    assert brief(audit("sections", "## License\n", MODEL), "subject") == [("Install",), ("Status",)]


def test_a_stray_section_is_one_finding(audit):
    readme = "## Help\n## Status\n### Builds\n## Overview\n## License\n## Install\n"
    assert brief(audit("sections", readme, MODEL), "line", "remedy") == [
        (1, 'move it directly after the section "Install"'),
        (5, "move it to the end"),
    ]


def test_a_retired_name_is_edited_unless_something_links_to_it(audit, replacements):
    readme = GOOD.replace("Ours", "About")
    assert replacements(audit("sections", readme, MODEL)) == [[(4, "## Overview")]]
    assert replacements(audit("sections", readme + "[x](#about)\n", MODEL)) == [[]]


def test_a_public_section_needs_visibility_only_when_absent(audit, github):
    assert audit("public-sections", "## Help\n", MODEL) == []
    assert brief(audit("public-sections", GOOD, MODEL), "level", "subject") == [("unverified", "Help")]
    assert brief(audit("public-sections", GOOD, MODEL, "--live"), "level", "subject") == [("drift", "Help")]
    github.repo.fields["private"] = True
    assert audit("public-sections", GOOD, MODEL, "--live") == []


def test_a_bad_model_names_the_file(repo, hub):
    hub.commit({"spec/readme-sections.yml": "sections:\n- {name: A, required: often}\n"})
    repo.commit({"README.md": GOOD})
    run = repo.driftgate("audit", "--select", "readme", "--hub", hub)
    assert run.status == 2
    assert "spec/readme-sections.yml:2: `sections.required` must be one of always, public, optional" in run.err


def test_shields_in_every_form(audit):
    readme = """\
        ## Status
        ### Builds
        [![a][one]](x) <img alt="b" src="https://b.example/v/shop?a=1&amp;pre">
        ## License
        ![](https://b.example/license/shop)

        [one]: https://b.example/v/shop?label=prefix
        """
    assert audit("shields", readme, SHIELDS) == []
    findings = audit("shields", readme, SHIELDS, entry={"publish": [{"target": "npm"}]})
    assert brief(findings, "message") == [("the npm shield is missing",)]


def test_shields_missing_misplaced_and_deprecated(audit):
    readme = """\
        ## Status
        ![](https://b.example/v/shop)
        ### Builds
        ![](https://b.example/license/shop) <!-- <img src="https://b.example/v/shop?pre"> -->
        ## License
        ![](https://b.example/license/shop)

        [unused]: https://old.example/shop
        """
    assert brief(audit("shields", readme, SHIELDS), "line", "message") == [
        (2, 'the stable shield is not under "Status > Builds"'),
        (3, "the preview shield is missing"),
        (4, 'the license shield belongs only under "License"'),
        (8, "the old badge is deprecated"),
    ]
