"""Manifests as people lay them out by hand, or as a tool other than the usual one writes them."""

import pytest

from driftgate.checks.versions.toolchain.files import pins_in
from driftgate.formats.document import Document
from driftgate.project.dependencies import dependencies
from driftgate.project.packages import own_version
from tests.support import brief


@pytest.mark.parametrize(
    ("path", "text", "versions"),
    [
        ("requirements.txt", "  shop==1.2\n", ["==1.2"]),
        ("requirements.txt", "shop==1.2 --hash=sha256:00\n", ["==1.2"]),
        ("go.mod", "require (\n    example.com/shop  v1.2.0 \n)\n", ["v1.2.0"]),
        ("go.mod", "require example.com/shop v1.2.0 // held back\n", ["v1.2.0"]),
        ("go.mod", "require example.com/shop v1.2.0 // indirect\n", None),
        ("Gemfile", 'gem  "shop",\n    "~> 1.2"\n', ["~> 1.2"]),
        (".tool-versions", "shop\t1.2\n", ["1.2"]),
        ("pom.xml", "<d><artifactId>shop</artifactId><groupId>x</groupId><version>1.2</version></d>", ["1.2"]),
        ("pom.xml", "<project><!-- <artifactId>shop</artifactId> --></project>", None),
        ("a.csproj", "<PackageReference Version='1.2'\n  Include='Shop' />", ["1.2"]),
        ("a.csproj", '<PackageReference Include="Shop"><Version>1.2</Version></PackageReference>', ["1.2"]),
        ("Directory.Build.props", '<PackageReference Update="Shop" Version="1.2" />', ["1.2"]),
        ("build.gradle", "api group: 'x', name: 'shop', version: '1.2'", ["1.2"]),
        ("build.gradle", "api 'x:shop:1.2:jdk8'", ["1.2"]),
        ("build.gradle", "// api 'x:shop:1.0'\n/*\napi 'x:shop:1.1'\n*/\napi 'x:shop:1.2'", ["1.2"]),
        ("build.gradle", "exclude '**/*.txt'\nurl 'https://x.test'; api 'x:shop:1.2'", ["1.2"]),
        ("build.gradle.kts", 'api(group = "x", name = "shop", version = "1.2")', ["1.2"]),
        ("build.gradle.kts", 'id("shop").version("1.2")', ["1.2"]),
        ("libs.versions.toml", '[versions]\nshop = { strictly = "1.2" }', ["1.2"]),
        ("libs.versions.toml", '[libraries]\na = "x:shop:1.2"', ["1.2"]),
        ("libs.versions.toml", '[libraries]\na = { group = "x", name = "shop", version = "1.2" }', ["1.2"]),
        ("libs.versions.toml", 'versions.v = "1.2"\nlibraries.a = { module = "x:shop", version.ref = "v" }', ["1.2"]),
        ("libs.versions.toml", '[plugins]\na = "shop:1.2"', ["1.2"]),
        ("mix.exs", '# {:shop, "~> 1.1"},\n{ :shop,\n  "~> 1.2" }', ["~> 1.2"]),
        ("Podfile", "pod 'Shop' , '1.2'", ["1.2"]),
        ("a.gemspec", 's.add_dependency(%q<shop>.freeze, ["~> 1.2"])', ["~> 1.2"]),
        ("pnpm-workspace.yaml", "catalogs:\n  web:\n    shop: ^1.2\n", ["^1.2"]),
    ],
)
def test_a_dependency(path, text, versions):
    assert dependencies(Document(path, text.encode())).get("shop") == versions


@pytest.mark.parametrize(
    ("path", "text", "version"),
    [
        ("setup.cfg", "[options]\npython_requires: >=3.12\n", ">=3.12"),
        ("setup.cfg", "[options]\npython_requires\t=\n    >=3.12\n", ">=3.12"),
        ("go.mod", "go\t1.25\n", "1.25"),
        ("Gemfile", 'ruby  "3.3.0"\n', "3.3.0"),
        ("pom.xml", "<project><properties><java.version> 21 </java.version></properties></project>", "21"),
        ("build.gradle", "/*\nsourceCompatibility = 17\n*/\nsourceCompatibility\t= JavaVersion.toVersion(21)", "21"),
        ("build.gradle.kts", 'languageVersion = JavaLanguageVersion.of("21")', "21"),
        (".sdkmanrc", "java = 21.0.1-tem # lts\n", "21.0.1-tem"),
        ("Pipfile", '[requires]\npython_full_version = "3.12.1"\n', "3.12.1"),
        ("Pipfile", '[requires]\npython_version = "3.12"\npython_full_version = "3.12.1"\n', "3.12"),
        ("setup.py", 'setup(\n    python_requires=">=3.12"  # oldest\n)\n', ">=3.12"),
        ("mypy.ini", "[mypy]\n  python_version = 3.12\n", "3.12"),
        ("rust-toolchain", '[toolchain]\n  channel = "1.85"\n', "1.85"),
        ("a.gemspec", 's.required_ruby_version =\n  ">= 3.3"\n', ">= 3.3"),
        (".gitlab-ci.yml", "spec:\n  inputs:\n    stage:\n---\nimage: golang:1.25\n", "1.25"),
    ],
)
def test_a_toolchain(path, text, version):
    assert [pin.value.text for pin in pins_in(Document(path, text.encode()), path)] == [version]


def test_the_version_in_setup_py():
    text = b'setup(\n\t# name="old", version="0.1",\n\tversion="1.2"  # ours\n)\n'
    assert own_version(Document("setup.py", text)).text == "1.2"


def test_requirements_that_were_compiled_with_hashes(repo):
    hooks = "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.9.2\n"
    repo.write({"requirements.txt": "ruff==0.11.5 \\\n    --hash=sha256:00\n", ".pre-commit-config.yaml": hooks})
    assert brief(repo.findings("versions.hook"), "subject") == [("ruff",)]


def test_a_tab_in_the_config_of_bumpversion(repo):
    config = "[bumpversion]\ncurrent_version\t= 1.4.0\n[bumpversion:file:VERSION]\n"
    repo.write({".bumpversion.cfg": config, "VERSION": "1.3.2\n"})
    assert brief(repo.findings("versions.mismatch"), "path") == [("VERSION",)]
