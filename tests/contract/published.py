"""GitHub's published descriptions and examples, installed from npm on first use."""

import fcntl
import json
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

CACHE = Path(__file__).parents[2] / ".cache" / "octokit"
PACKAGES = {
    "openapi": ("24.0.0", "generated/api.github.com.json"),
    "openapi-webhooks": ("12.1.0", "generated/api.github.com.json"),
    "graphql-schema": ("16.0.0", "schema.json"),
    "webhooks-examples": ("7.6.1", "api.github.com/index.json"),
}


@cache
def load(name):
    """The package's document for github.com. Skips the calling test where there is no npm."""
    version, member = PACKAGES[name]
    kept = CACHE / f"{name}-{version}.json"
    if not kept.exists():
        if not (npm := shutil.which("npm")):
            pytest.skip(f"npm is not installed, so @octokit/{name} cannot be fetched")
        CACHE.mkdir(parents=True, exist_ok=True)
        with kept.with_suffix(".lock").open("w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not kept.exists():  # Another test process may have installed it meanwhile.
                flags = ["--no-audit", "--no-fund", "--no-save", "--ignore-scripts", "--prefix", scratch]
                subprocess.run([npm, "install", *flags, f"@octokit/{name}@{version}"], check=True)
                Path(scratch, "node_modules", "@octokit", name, member).replace(kept)
    return json.loads(kept.read_bytes())


def webhook_examples():
    """Yields (event name, payload) for every example. The payloads are shared: copy one before changing it."""
    for event in load("webhooks-examples"):
        for payload in event["examples"]:
            yield event["name"], payload
