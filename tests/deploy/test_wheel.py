"""The wheel, installed and run away from the checkout."""

import os
import subprocess
import sys

from tests.deploy.installs import ROOT, bare_python


def test_the_installed_wheel_plays_the_demo(tmp_path):
    """The demo starts `prbot serve`, so this also shows that the wheel holds the server and its migrations."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("prbot-*.whl")
    python = bare_python(tmp_path / "python")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, wheel], check=True)

    variables = {"PATH": os.environ["PATH"], "COLUMNS": "200"}
    result = subprocess.run([python.with_name("prbot"), "demo"], cwd=tmp_path, env=variables, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"linux: passed" in result.stdout
