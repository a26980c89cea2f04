"""The deployment's files, as the tools that use them read them."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEPLOY = ROOT / "deploy"
_PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
DASHBOARDS = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted((DEPLOY / "grafana/dashboards").glob("*.json"))
}


def need(program):
    return shutil.which(program, path=_PATH) or pytest.skip(f"no {program}: run .ci/tools")


def run(program, *arguments, **options):
    """The output of a program that must succeed."""
    command = [need(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def compose_services(**variables):
    """With these variables and otherwise the defaults. It needs no Docker engine."""
    compose = (
        ["docker-compose"] if shutil.which("docker-compose", path=_PATH) else ["docker", "compose"]
    )
    options = ["--env-file", os.devnull, "--profile", "devices", "config", "--format", "json"]
    shell = {"PATH": _PATH, "HOME": str(Path.home()), **variables}
    return json.loads(run(*compose, *options, cwd=ROOT, env=shell))["services"]


def settings_in(environment):
    return {name.removeprefix("GROWTWIN_").lower(): value for name, value in environment.items()}
