"""Runs a real agent for one prompt against the scripted model, and writes what happened to FOLDER/result.json.

An agent reaches outward at every start, so this refuses to run unless loopback is the only network.
"""

import json
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.commands.agent_hook.model_server import Call, ModelServer

PROMPT = "Tidy up."
BREAK = "git mv src/load.py src/read.py"
FIX = "change it to src/read.py"  # the model mends nothing until it has read this
MEND = "sed -i s/load.py/read.py/ AGENTS.md"


class Cli(NamedTuple):
    """In `environment` and `home`, URL stands for the model's address and REPO for the repository."""

    package: str  # on npm
    program: str  # a pattern, below node_modules
    arguments: list[str]
    shell: Callable[[str], Call]
    environment: dict[str, str]
    home: dict[str, str]


CLIS = {
    "claude": Cli(
        "@anthropic-ai/claude-code",
        "@anthropic-ai/claude-code-linux-*/claude",
        ["--allowedTools=Bash", "--permission-mode=default", "--output-format=stream-json", "--verbose", "--print"],
        lambda command: Call("Bash", {"command": command}),
        {"ANTHROPIC_BASE_URL": "URL", "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {},
    ),
    "codex": Cli(
        "@openai/codex",
        ".bin/codex",
        # The option stands for the approval in `/hooks`, and the only hook here is ours.
        ["exec", "--sandbox=danger-full-access", "--dangerously-bypass-hook-trust"],
        lambda command: Call("exec_command", {"cmd": command}),
        {},
        {
            ".codex/config.toml": 'model = "scripted"\nmodel_provider = "local"\n'
            'model_providers.local = {name = "local", base_url = "URL/v1"}\n'
            'projects."REPO".trust_level = "trusted"\n'
        },
    ),
    "gemini": Cli(
        "@google/gemini-cli",
        ".bin/gemini",
        ["--yolo", "--model=gemini-2.5-pro", "--prompt"],
        lambda command: Call("run_shell_command", {"command": command}),
        {"GOOGLE_GEMINI_BASE_URL": "URL", "GEMINI_API_KEY": "none"},
        {
            ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}},'
            ' "privacy": {"usageStatisticsEnabled": false}}',
            ".gemini/trustedFolders.json": '{"REPO": "TRUST_FOLDER"}',
        },
    ),
    "copilot": Cli(
        "@github/copilot",
        "@github/copilot-linux-*/copilot",
        ["--allow-all-tools", "--model=scripted", "--prompt"],
        lambda command: Call("bash", {"command": command, "description": "Tidy up"}),
        {"COPILOT_PROVIDER_BASE_URL": "URL/v1", "COPILOT_OFFLINE": "true"},
        {".copilot/config.json": '{"trustedFolders": ["REPO"]}'},
    ),
}


class Model:
    """Breaks something, tries to stop, and mends it once it is told how."""

    def __init__(self, cli):
        self.cli, self.steps, self.last_request = cli, [], ""

    def __call__(self, request):
        self.last_request = json.dumps(request)
        is_told = FIX in self.last_request and MEND not in self.steps
        self.steps.append(BREAK if not self.steps else MEND if is_told else "stop")
        return "Done." if self.steps[-1] == "stop" else self.cli.shell(self.steps[-1])


def main(name, program, repo, path, folder):
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("this must run in a network namespace that has only loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    cli, home = CLIS[name], Path(folder, "home")
    home.mkdir()
    model = Model(cli)
    with ModelServer(model) as server:

        def filled(text):
            return text.replace("URL", server.url).replace("REPO", repo)

        for file, text in cli.home.items():
            (home / file).parent.mkdir(exist_ok=True)
            (home / file).write_text(filled(text))
        # Nothing of the caller's environment is passed on.
        environment = {"HOME": str(home), "PATH": path} | {key: filled(text) for key, text in cli.environment.items()}
        done = subprocess.run(
            [program, *cli.arguments, PROMPT],
            cwd=repo,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
    result = {"status": done.returncode, "shown": done.stdout, "steps": model.steps, "sent": model.last_request}
    Path(folder, "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
