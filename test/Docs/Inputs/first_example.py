"""Prints the first shell example of each page or section: first_example.py PAGE[#HEADING]..."""

import re
import sys
from pathlib import Path

for argument in sys.argv[1:]:
    page, _, heading = argument.partition("#")
    text = Path(page).read_text("utf-8")
    print(re.findall(r"(?ms)^```sh\n(.*?)^```", text[text.index(f"# {heading}") :])[0])
