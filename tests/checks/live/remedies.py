"""Runs the commands that findings print, in a real shell, with this file standing in for `gh`."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request

CAN_RUN = os.name != "nt" and shutil.which("jq")


def run_remedies(findings, github, folder):
    """The commands that need a person, such as `gh secret set`, are returned as lists of words."""
    stand_in = shlex.join([sys.executable, "-I", "-S", __file__])
    everything = ("administration", "issues", "secrets", "dependabot_secrets", "variables", "environments")
    github.add_token("owner", "owner", **dict.fromkeys(everything, "write"))
    commands = [command for finding in findings for command in re.findall("run `(.*?gh [^`]+)`", finding["remedy"])]
    script = "\n".join(
        [f'gh() {{ {stand_in} "$@"; }}', *(f"{{ {each}; }} || exit" for each in dict.fromkeys(commands))]
    )
    run = subprocess.run(["sh", "-c", script], capture_output=True, cwd=folder, text=True)
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stderr.splitlines()]


def gh(words):
    if words[0] != "api":
        print(json.dumps(words), file=sys.stderr)
        return
    parser = argparse.ArgumentParser()
    for name in "api", "path", "--method", "--input", "--jq":
        parser.add_argument(name)
    parser.add_argument("-f", action="append", default=[], dest="texts")
    parser.add_argument("-F", action="append", default=[], dest="values")
    given = parser.parse_intermixed_args(words)
    fields = dict(text.split("=", 1) for text in given.texts)
    fields |= {key: json.loads(value) for key, value in (text.split("=", 1) for text in given.values)}
    body = sys.stdin.buffer.read() if given.input else json.dumps(fields).encode() if fields else None
    url = f"{os.environ['GITHUB_API_URL']}/{given.path}"
    request = urllib.request.Request(url, body, {"Authorization": "Bearer owner"}, method=given.method)
    answer = urllib.request.urlopen(request).read()
    if given.jq:
        subprocess.run(["jq", given.jq], input=answer, check=True)


if __name__ == "__main__":
    gh(sys.argv[1:])
