"""Holds a rule against the configuration of the folder that it governs."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from driftgate.checks.rules.conflict.claims import Claim
from driftgate.checks.rules.conflict.settings import Setting, Settings
from driftgate.checks.rules.conflict.stance import Stance, excludes
from driftgate.checks.rules.conflict.vocabulary import DATA_LANGUAGES, LANGUAGE_OF
from driftgate.core.errors import Unreadable
from driftgate.formats.version import compare_versions
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig

_EDITOR_KEYS = {"indentation": "indent_style", "indent width": "indent_size", "line length": "max_line_length"}
_EXTENSIONS = {"python": "py", "javascript": "js", "rust": "rs", "markdown": "md", "shell": "sh", "csharp": "cs"}
_MANIFESTS = {"package.json": "javascript", "pyproject.toml": "python", "Cargo.toml": "rust", "go.mod": "go"}
_MAIN_SHARE = 0.8


class Project:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.settings = Settings(repo.tree)
        self._editor = {topic: EditorConfig(repo.tree, key) for topic, key in _EDITOR_KEYS.items()}
        self._surveys: dict[str, tuple[Counter[str], dict[str, str]]] = {}
        self._below: dict[tuple[str, str], set[Stance]] = {}

    def _survey(self, folder: str) -> tuple[Counter[str], dict[str, str]]:
        """How many files each language has, and one file of each."""
        if folder not in self._surveys:
            counts: Counter[str] = Counter()
            samples: dict[str, str] = {}
            for path, _ in self._repo.tree.files_under(folder):
                if language := LANGUAGE_OF.get(path.rpartition(".")[2]):
                    counts[language] += 1
                    if language not in samples or path.count("/") < samples[language].count("/"):
                        samples[language] = path
            for name, language in _MANIFESTS.items():
                counts[language] += self._repo.tree.is_file(posixpath.join(folder, name))
            self._surveys[folder] = +counts, samples
        return self._surveys[folder]

    def main_languages(self, folder: str) -> frozenset[str]:
        """What a rule that names no language is about: the one that most code is in, or else all of them."""
        code = {name: count for name, count in self._survey(folder)[0].items() if name not in DATA_LANGUAGES}
        total = sum(code.values())
        return frozenset([name for name in code if code[name] >= _MAIN_SHARE * total] or code)

    def refutation(self, claim: Claim) -> tuple[Setting, bool] | None:
        """The setting that contradicts the claim, and whether that is proven."""
        stance, folder = claim.stance, claim.folder
        if claim.area or claim.globs:
            return None
        while not (settings := self.settings.of(folder, stance.topic)) and folder:
            folder = posixpath.dirname(folder)
        proven = stance.firm and folder == claim.folder  # a nested file may narrow what an outer folder sets
        if stance.topic.endswith(" version"):
            return _version_refutation(stance, settings, proven)
        if stance.topic in _EDITOR_KEYS or any(setting.stance.languages for setting in settings):
            languages = stance.languages or self.main_languages(claim.folder)
            settings = [s for s in settings if not languages or s.stance.languages & languages]
            if not settings:
                settings = list(self._editor_settings(claim, languages))
                proven = stance.firm and all(posixpath.dirname(s.path) == claim.folder for s in settings)
            covered = frozenset().union(*(setting.stance.languages for setting in settings))
            proven = proven and (bool(stance.languages) or languages <= covered)
        if not settings or not all(excludes(stance, setting.stance) for setting in settings):
            return None
        if stance.topic == "indent width" and self._uses_tabs(folder):
            return None
        below = self._stances_below(claim.folder, stance.topic)
        if stance.kind == "pick" and any(not excludes(stance, other) for other in below):
            proven = False  # it may speak of the package that does use it
        return settings[0], proven and settings[0].stance.firm

    def _uses_tabs(self, folder: str) -> bool:
        return any(setting.stance.values == ("tabs",) for setting in self.settings.of(folder, "indentation"))

    def _stances_below(self, folder: str, topic: str) -> set[Stance]:
        if (folder, topic) not in self._below:
            prefix = folder + "/" if folder else ""
            manifests = (path for name in _MANIFESTS for path in self._repo.tree.named(name))
            inner = {posixpath.dirname(path) for path in manifests if path.startswith(prefix) and path.count("/") < 3}
            settings = Settings(self._repo.tree)  # a broken file in there is not this check's obstacle
            self._below[folder, topic] = {s.stance for each in inner - {folder} for s in settings.of(each, topic)}
        return self._below[folder, topic]

    def _editor_settings(self, claim: Claim, languages: frozenset[str]) -> Iterator[Setting]:
        topic = claim.stance.topic
        if topic not in self._editor:
            return
        samples = self._survey(claim.folder)[1]
        for language in sorted(languages) or [""]:
            invented = posixpath.join(claim.folder, f"file.{_EXTENSIONS.get(language, language)}")
            try:
                setting = self._editor[topic].setting_for(samples.get(language, invented))
            except Unreadable as error:
                self.settings.errors[error.path] = error
                return
            if setting and (setting.value.isdigit() or (topic == "indentation" and setting.value in ("tab", "space"))):
                value = setting.value if setting.value.isdigit() else setting.value + "s"
                yield Setting(Stance(topic, "pick", (value,), True, frozenset({language})), setting.path, setting.line)


def _version_refutation(stance: Stance, settings: list[Setting], proven: bool) -> tuple[Setting, bool] | None:
    for setting in settings:
        if not excludes(stance, setting.stance):
            continue
        if setting.stance.kind == "minimum":
            # Contributors may be asked for a newer runtime than users are.
            return setting, proven and compare_versions(stance.values[0], setting.stance.values[0]) < 0
        # "Python 3.10" beside a newer pin may mean the oldest that is supported.
        floors = [other.stance.values[0] for other in settings if other.stance.kind == "minimum"]
        return setting, proven and all(compare_versions(stance.values[0], floor) for floor in floors)
    return None
