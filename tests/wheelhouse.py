"""What a test needs to install driftgate with no internet."""

import shutil
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

_SOURCE_FILES = ("pyproject.toml", "constraints.txt", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml")
_SOURCE_FOLDERS = ("driftgate", "hooks", "action")
_WRITTEN_BY_PIP = ("INSTALLER", "REQUESTED", "RECORD", "direct_url.json")


def wheelhouse(folder) -> Path:
    """Packs driftgate[github]'s installed dependencies, and setuptools, for `PIP_NO_INDEX=1 PIP_FIND_LINKS=folder`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name in {"setuptools", *_dependencies("driftgate", "github")}:
        _pack(metadata.distribution(name), folder)
    return folder


def source_copy(folder) -> Path:
    """The project's source as it is on disk, so that a build leaves nothing in the checkout."""
    folder = Path(folder)
    for name in _SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _SOURCE_FILES:
        if (ROOT / name).exists():
            shutil.copy(ROOT / name, folder / name)
    return folder


def _dependencies(name, *extras):
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if requirement.marker is None or any(requirement.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield canonicalize_name(requirement.name)
            yield from _dependencies(requirement.name, *requirement.extras)


def _pack(distribution, folder):
    info = next(file.parent for file in distribution.files if file.name == "WHEEL" and len(file.parts) == 2)
    tags = [line.removeprefix("Tag: ") for line in distribution.read_text("WHEEL").splitlines() if line[:4] == "Tag:"]
    tag = "-".join(".".join(sorted(set(part))) for part in zip(*(tag.split("-") for tag in tags), strict=True))
    files = [
        file
        for file in distribution.files
        if file.parts[0] != ".."
        and file.suffix != ".pyc"
        and not (file.parent == info and file.name in _WRITTEN_BY_PIP)
    ]
    with zipfile.ZipFile(folder / f"{info.stem}-{tag}.whl", "w", strict_timestamps=False) as wheel:
        for file in files:
            wheel.write(file.locate(), file.as_posix())
        wheel.writestr(f"{info}/RECORD", "".join(f'"{name}",,\n' for name in [*files, f"{info}/RECORD"]))


def keep_pre_commit_offline(tmp_path, monkeypatch):
    """Returns the folder of wheels that it will install from."""
    wheels = str(wheelhouse(tmp_path / "wheels"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", wheels)
    monkeypatch.setenv("PIP_COMPILE", "0")  # Python compiles the few modules that a hook imports
    monkeypatch.setenv("VIRTUALENV_NO_PERIODIC_UPDATE", "1")
    return wheels
