"""Prints a fusion that applies one op to its own result, again and again."""

import sys

ARRAY = "tensor<8xi32>"
LINKS = {
    "update": "hlogpu.dynamic_update_slice {}, %piece[%start]"
    f" : ({ARRAY}, tensor<1xi32>, tensor<i32>) -> {ARRAY}",
    "lookup": "hlogpu.gather %a0[{}] <collapsed = [0], indexed = [0], index_vector = 1> sizes [1]"
    f" : ({ARRAY}, {ARRAY}) -> {ARRAY}",
}

link, count = LINKS[sys.argv[1]], int(sys.argv[2])
print(f"""func.func @main(%x: {ARRAY}) {{
  %y = hlogpu.fusion (%x) tiling <loop, threads = 32, vector = 1> : ({ARRAY}) -> {ARRAY} {{
  ^bb0(%a0: {ARRAY}):
    %piece = hlogpu.constant dense<7> : tensor<1xi32>
    %start = hlogpu.constant dense<2> : tensor<i32>""")
for i in range(count):
    print(f"    %a{i + 1} =", link.format(f"%a{i}"))
print(f"    hlogpu.return %a{count} : {ARRAY}\n  }}\n  return\n}}")
