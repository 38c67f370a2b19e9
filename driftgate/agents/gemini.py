"""What Gemini CLI loads."""

from driftgate.agents.loaders import GEMINI
from driftgate.agents.loading import Loading
from driftgate.agents.session import Session, Setup
from driftgate.agents.settings import Settings, texts
from driftgate.agents.walk import GEMINI_SETTINGS, gemini_starts


def session(setup: Setup) -> Session:
    user = [setup.machine.gemini] if setup.machine else []
    settings = Settings(setup.tree, [f"{folder}/settings.json" for folder in user] + setup.along_chain(GEMINI_SETTINGS))
    file_names = texts(settings.strongest("context", "fileName")) or ["GEMINI.md"]
    loading = Loading(setup, GEMINI)
    for name in (f"{folder}/{file_name}" for folder in user for file_name in file_names):
        loading.expand(name, "user")
    for folder, names in sorted(gemini_starts(setup.tree, file_names).items()):
        when, note = setup.when(folder)
        for name in names if when != "never" else ():
            loading.expand(name, "project", when, note)
    for file_name in "GEMINI.md", "AGENTS.md":
        for name in setup.along_chain(file_name):
            loading.add(name, "project", "never", "not listed in context.fileName")
    return Session(GEMINI.name, loading.items, settings.unreadable + loading.unreadable)
