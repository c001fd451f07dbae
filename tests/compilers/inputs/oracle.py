"""Prints, for each file, the lines of the ops that its compiler's cse erases, of those that
leave a loop, and of the calls that its inliner keeps. It shares no code with the adapter.
"""

import json
import re
import sys
import tempfile

HOIST = "loop-invariant-code-motion"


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
        adders = {"cse": "add_cse", "inline": "add_inliner", HOIST: "add_licm"}
        getattr(passes.common, adders[name])(manager)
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


def hoisted(before, after):
    """The input's lines whose ops are indented less."""
    lines = set()
    for depth in range(2, 20, 2):
        deep = f"^ {{{depth}}}"
        lines |= lines_of(before, deep) - lines_of(after, deep)
    return lines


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
        "hoisted": sorted(hoisted(run(text, ""), run(text, HOIST))),
        "kept": sorted(lines_of(run(text, "inline"), r"\bcall @")),
    }
print(json.dumps(answers))
