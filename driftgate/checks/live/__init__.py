"""Settings, rulesets and secrets on GitHub against what the hub declares."""

from driftgate.core.check import Files

OWN_HUB = Files("/registry/", "/repo-config/", "/spec/")  # read from this tree only under `hub: .`
