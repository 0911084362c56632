"""Puts ops of other dialects into a program, of kinds that `canonicalize` takes out again."""

import re
from random import Random

# An op on one line of the generic form, with one result.
STEP = re.compile(r' *(%\w+) = ("hlogpu\.\w+".* -> (tensor<.*>))$')

# Each computes {op}, and gives its result the name {name}.
WRAPPERS = [
    """{name}_a = {op}
    {name}_b = tensor.cast {name}_a : {type} to {unranked}
    {name} = tensor.cast {name}_b : {unranked} to {type}""",
    """{name} = scf.execute_region -> {type} {{
      {name}_a = {op}
      scf.yield {name}_a : {type}
    }}""",
    """{name}_yes = arith.constant true
    {name} = scf.if {name}_yes -> {type} {{
      {name}_a = {op}
      scf.yield {name}_a : {type}
    }} else {{
      {name}_b = tensor.empty() : {type}
      scf.yield {name}_b : {type}
    }}""",
    """{name}_0 = arith.constant 0 : index
    {name}_1 = arith.constant 1 : index
    {name}_room = tensor.empty() : {type}
    {name} = scf.for {name}_i = {name}_0 to {name}_1 step {name}_1
        iter_args({name}_last = {name}_room) -> {type} {{
      {name}_a = {op}
      scf.yield {name}_a : {type}
    }}""",
]

HELPER = """func.func @twice(%n: i32) -> i32 {
  %m = arith.addi %n, %n : i32
  return %m : i32
}"""


def add_foreign_ops(random: Random, generic: str) -> str:
    """Wraps some steps of the entry of `generic`, which is MLIR's generic form."""
    lines = []
    # For each open region, whether its ops are steps of the entry.
    holds_steps = [False]
    for line in generic.splitlines():
        if line.lstrip().startswith("})"):
            holds_steps.pop()
        if line.endswith("({"):
            branches = re.search(r'"hlogpu\.(while|conditional)"', line) and holds_steps[-1]
            holds_steps.append(bool(branches) or 'sym_name = "main"' in line)
        step = STEP.match(line)
        # A done must read its start directly.
        if step and holds_steps[-1] and not re.search(r"\bstart\b|\.done", line):
            if random.random() < 0.25:
                name, op, kind = step.groups()
                line = random.choice(WRAPPERS).format(
                    name="%v" + name[1:],
                    op=op,
                    type=kind,
                    unranked=re.sub(r"<(\d+x)*", "<*x", kind, count=1),
                )
                line = line.replace(f"%v{name[1:]} =", f"{name} =")
        lines.append(line)
    end = max(i for i, line in enumerate(lines) if line.startswith("})"))
    return "\n".join([*lines[:end], HELPER, *lines[end:]])
