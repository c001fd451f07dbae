"""Prints, for each file, the lines of the ops that its compiler's cse erases, and of the calls
that its inliner keeps. It shares no code with the adapter.
"""

import json
import re
import sys
import tempfile


def run_jaxlib(text, name):
    from jax._src.interpreters.mlir import make_ir_context
    from jaxlib.mlir import ir, passmanager

    with make_ir_context():
        module = ir.Module.parse(text)
        if name:
            passmanager.PassManager.parse(f"builtin.module({name})").run(module.operation)
        return module.operation.get_asm(enable_debug_info=True)


def run_triton(text, name):
    from triton._C.libtriton import ir, nvidia, passes

    context = ir.context()
    ir.load_dialects(context)
    nvidia.load_dialects(context)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        module = ir.parse_mlir_module(file.name, context)
    if name:
        manager = ir.pass_manager(context)
        {"cse": passes.common.add_cse, "inline": passes.common.add_inliner}[name](manager)
        manager.run(module, name)
    return module.str()


def lines_of(printed, pattern):
    """The input's lines from which the ops that match come."""
    aliases = dict(re.findall(r"^(#loc\d*) = (.*)$", printed, re.MULTILINE))
    found = set()
    for location in re.findall(pattern + r".* loc\((#loc\d*)\)$", printed, re.MULTILINE):
        while location in aliases:
            location = re.search(r'#loc\d*|(?<=":)\d+|$', aliases[location]).group()
        found.add(int(location or 0))
    return found


answers = {}
for path in sys.argv[1:]:
    with open(path) as source:
        # Each op of one line gets its line as its location.
        lines = [
            re.sub(r" loc\(#loc\d*\)$", f' loc("input":{number}:1)', line)
            for number, line in enumerate(source.read().split("\n"), 1)
        ]
    text = "\n".join(lines)
    run = run_jaxlib if path.endswith(".mlir") else run_triton
    answers[path] = {
        "erased": sorted(lines_of(run(text, ""), "^ ") - lines_of(run(text, "cse"), "^ ")),
        "kept": sorted(lines_of(run(text, "inline"), r"\bcall @")),
    }
print(json.dumps(answers))
