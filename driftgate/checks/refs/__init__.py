"""References that lead nowhere, in instruction files, guides and the settings of CI and agents."""

from driftgate.core.check import Evidence, Removals
from driftgate.project.reads import INSTRUCTIONS

REFERENCES = INSTRUCTIONS + Removals("*") + Evidence("*")
