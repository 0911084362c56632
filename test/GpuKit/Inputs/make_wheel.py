"""make_wheel.py NAME PYTHON REQUIREMENT...: makes a wheel of the folder NAME, if there is one."""

import sys
import zipfile
from pathlib import Path

name, python, *requirements = sys.argv[1:]
lines = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1"]
lines += [f"Requires-Dist: {requirement}" for requirement in requirements]
with zipfile.ZipFile(f"{name}-1-{python}-none-any.whl", "w") as wheel:
    wheel.writestr(f"{name}-1.dist-info/METADATA", "\n".join(lines))
    wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0")
    for path in Path(name).rglob("*"):
        wheel.write(path)
