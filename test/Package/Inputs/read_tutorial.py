"""Prints a section's shell commands: read_tutorial.py PAGE HEADING FOLDER.

Fails unless each of its other listings is part of a file in FOLDER.
"""

import re
import sys
from pathlib import Path

page, heading, folder = sys.argv[1:]
section = Path(page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
files = [path.read_text() for path in Path(folder).rglob("*") if path.is_file()]
for language, code in re.findall(r"(?ms)^```(\S+)\n(.*?)^```", section):
    if language == "sh":
        print(code)
    elif not any(code in text for text in files):
        sys.exit(f"no file in {folder} has this listing:\n{code}")
