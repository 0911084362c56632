"""Checks the data in a page against its report, and prints it for FileCheck."""

import html.parser
import json
import sys


class Page(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags = []

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag.rsplit("-", 1)[0])
        if tag.startswith("hlogpu-"):
            self.program = json.loads(dict(attributes)["data-program"])


page = Page()
with open(sys.argv[1], encoding="utf-8") as file:
    page.feed(file.read())
assert page.tags == ["meta", "meta", "title", "hlogpu-explanation", "script"], page.tags

report, steps, values, lines, temporaries = (
    page.program[key] for key in ("report", "steps", "values", "lines", "temporaries")
)
launches = [step for step in steps if step["op"] not in ("while", "conditional")]
assert len(launches) == report["launches"], (len(launches), report["launches"])
assert sum(step["runs"] for step in launches) == report["executed_launches"]
traffic = sum(step["runs"] * (step["read"] + step["written"]) for step in launches)
assert traffic == report["executed_traffic_bytes"], (traffic, report["executed_traffic_bytes"])
for kernel in report["kernel_details"]:
    assert kernel["launches"] == sum(step.get("kernel") == kernel["name"] for step in steps)

for index, step in enumerate(steps):
    live = [values[t["value"]] for t in temporaries if t["first"] <= index <= t["last"]]
    assert sum(v["bytes"] for v in live if v["space"] == "arena") <= report["temp_bytes"], index

    writers = [each["writer"] for each in step["inputs"] if each["writer"] is not None]
    print(
        f"#{index} {step.get('kernel', step['op'])} in {step['parent']} runs {step['runs']}",
        f"reads {step['read']} from {writers} writes {step['written']}",
    )
    print("  live:", *sorted(value["name"] for value in live))
    for line in sorted((lines[number] for number in step["lines"]), key=lambda line: line["line"]):
        origin = (line.get(key, "-") for key in ("opName", "modelFile", "modelLine"))
        print(f"  line {line['line']}: {line['text']} |", *map(ascii, origin))
    for note in step["notes"]:
        print(f"  {note['pass']} {note['other']}: {note['text']}")
