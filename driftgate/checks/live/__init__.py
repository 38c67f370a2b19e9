"""What is set on GitHub, against the hub, `.github/settings.yml` and what the workflows name."""

from driftgate.core.check import Files

OWN_HUB = Files("/registry/", "/repo-config/", "/spec/")  # read from this tree only under `hub: .`
OWN_TOKEN_PREFIX = "DRIFTGATE_"  # of the secrets that hold driftgate's tokens, all of which are optional
