"""A Python with the pinned dependencies and without the project, made without the network."""

import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def pins():
    """The lines of requirements.txt, by package."""
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    return {canonicalize_name(pin.name): pin for pin in map(Requirement, lines)}


def bare_python(folder):
    """A virtual environment that borrows from this one only the packages that requirements.txt names."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for name, pin in pins().items():
        if not pin.marker or pin.marker.evaluate():
            package = distribution(name)
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                (site / top).symlink_to(package.locate_file(top))
    return folder / "bin" / "python"
