"""Every kind of live state that a `Resource` describes."""

from driftgate.checks.live.actions import ACTIONS_POLICY
from driftgate.checks.live.environments import ENVIRONMENT
from driftgate.checks.live.labels import LABEL
from driftgate.checks.live.properties import PROPERTY
from driftgate.checks.live.protection import BRANCH_PROTECTION
from driftgate.checks.live.variables import VARIABLE

RESOURCES = (BRANCH_PROTECTION, ENVIRONMENT, ACTIONS_POLICY, LABEL, VARIABLE, PROPERTY)
