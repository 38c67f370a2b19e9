"""References in instruction files, guides and wiring that lead nowhere."""

from driftgate.core.check import Evidence, Removals
from driftgate.project.reads import INSTRUCTIONS

REFERENCES = INSTRUCTIONS + Removals("*") + Evidence("*")
