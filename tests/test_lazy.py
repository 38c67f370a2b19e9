import importlib
import pkgutil
import re

import driftgate
from driftgate.core.lazy import LazyPattern, regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    assert regex("(").pattern == "("
    assert regex("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]


def patterns_in(value):
    if isinstance(value, LazyPattern):
        yield value
    elif isinstance(value, dict | tuple | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from patterns_in(member)


def test_every_constant_compiles():
    names = [module.name for module in pkgutil.walk_packages(driftgate.__path__, "driftgate.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    groups = [pattern.groups for module in modules for pattern in patterns_in(vars(module))]
    assert len(groups) > 300
