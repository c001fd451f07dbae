"""Lets irlens use the MLIR in a Python package: parse, run passes, print.

Each message, either way, is a line of JSON and then as many bytes of text as
its "size" says. Diagnostics go to standard error, in the form of mlir-opt's.
"""

import sys

# The interpreter has put its working folder first.
sys.path[:] = [folder for folder in sys.path if folder]
sys.dont_write_bytecode = True

import contextlib
import ctypes
import importlib
import importlib.metadata
import importlib.util
import inspect
import json
import os
import pkgutil
import re
import site
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Protocol

# A context frees nothing, so it is replaced after this much text.
CONTEXT_BYTES = 8 << 20


class CompilerError(Exception):
    """The compiler has rejected a text or a pass."""


class Package(Protocol):
    """A compiler in a Python package."""

    def new_context(self) -> object:
        """Make a context with all the package's dialects."""

    def has(self, context: Any, dialect: str) -> bool:
        """Tell whether the package has a dialect."""

    def run(self, context: Any, text: bytes, passes: str, form: str) -> str:
        """Parse and verify a text, run passes on it, and print it."""

    def document(self, dialect: str) -> dict[str, str]:
        """Give the documentation of a dialect's ops, by their names."""


def submodules(package: str) -> Iterator[str]:
    """List the modules in a package, without loading them."""
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        yield found.name


def report(diagnostic: Any) -> None:
    """Write a diagnostic of the bindings, and its notes, to standard error."""
    level = diagnostic.severity.name.lower()
    if not diagnostic.message.startswith("see current operation"):
        sys.stderr.write(f"{diagnostic.location}: {level}: {diagnostic.message}\n")
    for note in diagnostic.notes:
        report(note)


class Bindings:
    """MLIR's standard bindings, which each project ships under its own name."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.ir = importlib.import_module(f"{root}.ir")
        self.passes = importlib.import_module(f"{root}.passmanager")

    def new_context(self) -> object:
        context = self.ir.Context()
        context.enable_multithreading(False)
        self.register(context)
        context.allow_unregistered_dialects = True
        return context

    def register(self, context: Any) -> None:
        """Add the dialects that a new context lacks, as in CIRCT and torch-mlir."""
        for module, name in (
            (self.root, "register_dialects"),
            (f"{self.root}.dialects.torch", "register_dialect"),
        ):
            with contextlib.suppress(ImportError, AttributeError):
                getattr(importlib.import_module(module), name)(context)

    def has(self, context: Any, dialect: str) -> bool:
        try:
            context.get_dialect_descriptor(dialect)
        except (ValueError, IndexError):
            return False
        return True

    def run(self, context: Any, text: bytes, passes: str, form: str) -> str:
        def handle(diagnostic: Any) -> bool:
            report(diagnostic)
            return True

        with context, context.attach_diagnostic_handler(handle):
            try:
                module = self.ir.Module.parse(text)
                if passes:
                    manager = self.passes.PassManager.parse(f"builtin.module({passes})")
                    manager.run(module.operation)
            except self.ir.MLIRError as error:
                for diagnostic in error.error_diagnostics:
                    report(diagnostic)
                raise CompilerError(error.message) from error
            printed: str = module.operation.get_asm(
                print_generic_op_form=form == "generic",
                enable_debug_info=form != "plain",
                assume_verified=True,
            )
        return printed.rstrip("\n") + "\n\n"

    def document(self, dialect: str) -> dict[str, str]:
        try:
            module = importlib.import_module(f"{self.root}.dialects._{dialect}_ops_gen")
        except ImportError:
            return {}
        return {
            op.OPERATION_NAME: inspect.cleandoc(op.__doc__ or "")
            for op in vars(module).values()
            if isinstance(op, type)
            and hasattr(op, "OPERATION_NAME")
            and "Adaptor" not in op.__name__
        }


class Jaxlib(Bindings):
    """jaxlib registers each dialect from a library of its own."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        for library, function in (
            ("_stablehlo", "register_stablehlo_passes"),
            ("_mlirHlo", "register_mhlo_passes"),
        ):
            with contextlib.suppress(ImportError, AttributeError):
                getattr(importlib.import_module(f"{root}._mlir_libs.{library}"), function)()

    def register(self, context: Any) -> None:
        libraries = f"{self.root}._mlir_libs"
        registry = self.ir.DialectRegistry()
        for name in submodules(libraries):
            if name.startswith("_mlir") and name != "_mlirHlo":
                continue
            with contextlib.suppress(ImportError):
                library = importlib.import_module(f"{libraries}.{name}")
                if hasattr(library, "register_dialects"):
                    library.register_dialects(registry)
                for function in ("register_dialect", "register_mhlo_dialect"):
                    if hasattr(library, function):
                        getattr(library, function)(context)
        context.append_dialect_registry(registry)


def split_pass(text: str) -> tuple[str, dict[str, str]]:
    """Give the name and the options of a pass such as `name{first=1 flag}`."""
    name, _, rest = text.partition("{")
    options = (option.partition("=") for option in rest.removesuffix("}").split())
    return name, {key: value if equals else "true" for key, equals, value in options}


def value_of(option: str, kind: Any, text: str) -> Any:
    """Read the value of a pass's option, as MLIR would."""
    text = text.strip("\"'")
    try:
        if kind is bool:
            return {"true": True, "1": True, "false": False, "0": False}[text.lower()]
        return kind(text)
    except (KeyError, ValueError):
        message = f"'{text}' is not a value for {option}"
        raise CompilerError(message) from None


class Triton:
    """Triton has bindings of its own, with a function for each pass."""

    MARK = "irlens_generic"
    ANYWHERE = "cse|canonicalize|loop-invariant-code-motion|sccp"
    KINDS: ClassVar[dict[str, Any]] = {"bool": bool, "int": int, "str": str}
    # The bindings have no way to ask for a pass's defaults, or for the dialects.
    DEFAULTS: ClassVar[dict[str, str]] = {
        "convert-triton-to-tritongpu": "num-warps=4 threads-per-warp=32 num-ctas=1",
        "nvgpu-warp-specialization": "num-stages=0 dump-intermediate-steps=false",
        "triton-nvidia-gpu-fence-insertion": "compute-capability=90",
        "triton-nvidia-gpu-proxy-fence-insertion": "compute-capability=90",
        "tritongpu-assign-latencies": "num-stages=3",
        "tritongpu-automatic-warp-specialization": "num-stages=3",
        "tritongpu-F32DotTC": "emu-tf32=false",
        "tritongpu-hoist-tmem-alloc": "hoist-out-of-if=false",
        "tritongpu-optimize-dot-operands": "hoist-layout-conversion=true",
        "tritongpu-pipeline": "num-stages=3 dump-intermediate-steps=false",
    }
    DIALECTS = """builtin arith math scf cf ub gpu llvm nvvm rocdl tt ttg ttng tti nvg nvgpu nvws
        amdg amdgpu gluon proton proton_gpu"""

    def __init__(self) -> None:
        self.library = importlib.import_module("triton._C.libtriton")
        common = self.library.passes.common
        # For each pass, its function and the options that are that function's arguments.
        self.adders: dict[str, tuple[Any, dict[str, Any]]] = {
            "cse": (common.add_cse, {}),
            "inline": (common.add_inliner, {}),
            "canonicalize": (common.add_canonicalizer, {}),
            "loop-invariant-code-motion": (common.add_licm, {}),
        }
        self.memory_file = ctypes.CDLL(None).memfd_create

    def new_context(self) -> object:
        context = self.library.ir.context()
        for part in vars(self.library).values():
            if hasattr(part, "load_dialects"):
                part.load_dialects(context)
        return context

    def parse(self, context: Any, text: bytes) -> Any:
        # The parser reads only files. This one becomes standard input, and has no path.
        with open(self.memory_file(b"input", 0), "wb") as file:
            file.write(text)
            os.dup2(file.fileno(), 0)
        os.lseek(0, 0, os.SEEK_SET)
        return self.library.ir.parse_mlir_module("-", context)

    def has(self, context: Any, dialect: str) -> bool:
        return dialect in self.DIALECTS.split()

    def describe(self, context: Any, adder: Any, values: list[Any]) -> tuple[str, dict[str, str]]:
        """Give the name and the options of the pass that a function adds."""
        manager = self.library.ir.pass_manager(context)
        adder(manager, *values)
        return split_pass(manager.get_pipeline_str().partition("(")[2][:-1])

    def find_adders(self, context: Any, group: Any) -> None:
        """Learn which pass each function adds, and which option each of its arguments sets."""
        for attribute, value in vars(group).items():
            if isinstance(value, type(sys)):
                self.find_adders(context, value)
            elif attribute.startswith("add_"):
                with contextlib.suppress(TypeError, ValueError, KeyError):
                    signature = value.__doc__.partition(") ->")[0]
                    kinds = [
                        self.KINDS[re.split("[.]|Supports", kind)[-1].lower()]
                        for kind in re.findall(r", \w+: ([\w.]+)", signature)
                    ]
                    name, usual = self.describe(context, value, [kind() for kind in kinds])
                    options = {}
                    for index, kind in enumerate(kinds):
                        values = [k(1) if i == index else k() for i, k in enumerate(kinds)]
                        changed = self.describe(context, value, values)[1].items() - usual.items()
                        options[dict(changed).popitem()[0]] = kind
                    self.adders.setdefault(name, (value, options))

    def add(self, context: Any, manager: Any, text: str) -> None:
        """Add one pass. Those that may run on any op do to a module what they do to a function."""
        name, given = split_pass(re.sub(rf"^(?:tt\.func|any)\(({self.ANYWHERE})\)$", r"\1", text))
        if name not in self.adders:
            self.find_adders(context, self.library)
        if name not in self.adders:
            message = f"'{text}' is not one of the passes that it can run on a module"
            raise CompilerError(message)
        adder, options = self.adders[name]
        if given.keys() - options.keys():
            wanted = "just these options: " + ", ".join(options) if options else "no options"
            message = f"its '{name}' takes {wanted}"
            raise CompilerError(message)
        given = {**split_pass("{" + self.DEFAULTS.get(name, ""))[1], **given}
        if missing := [option for option in options if option not in given]:
            message = f"its '{name}' needs a value for " + ", ".join(missing)
            raise CompilerError(message)
        values = [value_of(option, kind, given[option]) for option, kind in options.items()]
        adder(manager, *values)

    def run(self, context: Any, text: bytes, passes: str, form: str) -> str:
        module = self.parse(context, text)
        if passes:
            manager = self.library.ir.pass_manager(context)
            # A comma between braces belongs to an option.
            for one in re.split(r",(?![^{]*\})", passes):
                self.add(context, manager, one)
            # Later versions want a name for the run.
            try:
                manager.run(module, "irlens")
            except TypeError:
                manager.run(module)
        if form != "generic":
            return str(module.str() if form == "custom" else module.str_nodebug())
        # There is no flag for the generic form, but a module that does not verify prints so.
        module.set_attr(self.MARK, self.library.ir.builder(context).get_unit_attr())
        return re.sub(rf" \{{{self.MARK}\}}|, {self.MARK}\b|\b{self.MARK}, ", "", module.str())

    def document(self, dialect: str) -> dict[str, str]:
        return {}


# For each module: its distribution, how to load it, and dialects for which it is asked first.
PACKAGES: dict[str, tuple[str, Callable[[], Package], str]] = {
    "jaxlib": ("jaxlib", lambda: Jaxlib("jaxlib.mlir"), ""),
    "triton": ("triton", Triton, "tt ttg ttng"),
    "iree.compiler": (
        "iree-base-compiler",
        lambda: Bindings("iree.compiler"),
        "flow hal stream util",
    ),
    "torch_mlir": ("torch-mlir", lambda: Bindings("torch_mlir"), "torch"),
    "circt": ("circt", lambda: Bindings("circt"), "hw comb seq sv"),
    "mlir": ("mlir", lambda: Bindings("mlir"), ""),
}


class Session:
    """A package that is loaded, with its context."""

    def __init__(self, key: str) -> None:
        self.package = PACKAGES[key][1]()
        self.context = self.package.new_context()
        self.used = 0

    def run(self, text: bytes, passes: str, form: str) -> str:
        # A context also keeps the names of resources and the bodies of named structs.
        keeps_names = b"dense_resource" in text or b'struct<"' in text
        if self.used > CONTEXT_BYTES or (keeps_names and self.used):
            self.context, self.used = self.package.new_context(), 0
        self.used += len(text)
        return self.package.run(self.context, text, passes, form)


SESSIONS: dict[str, Session] = {}


def session(key: str) -> Session:
    """Load a package, once."""
    if key not in SESSIONS:
        SESSIONS[key] = Session(key)
    return SESSIONS[key]


def is_installed(key: str) -> bool:
    """Tell whether a package is there, without loading it."""
    try:
        return importlib.util.find_spec(key) is not None
    except ImportError:
        return False


def title_of(key: str) -> str:
    """Give a package's name and version."""
    name = PACKAGES[key][0]
    try:
        return f"{name} {importlib.metadata.version(name)}"
    except importlib.metadata.PackageNotFoundError:
        return f"Python's {key}"


def own_files(key: str) -> list[str]:
    """List what another interpreter must read to load a package as this one has."""
    files = {sys.executable, f"{sys.prefix}/pyvenv.cfg", os.path.dirname(os.__file__)}
    files.update(site.getsitepackages(), [site.getusersitepackages()], sys.modules[key].__path__)
    for module in list(sys.modules.values()):
        if isinstance(module, type(sys)) and isinstance(path := vars(module).get("__file__"), str):
            files.add(path)
    with open("/proc/self/maps", errors="replace") as maps:
        files.update(line[line.index("/") : -1] for line in maps if "/" in line)
    return sorted(files)


def choose(dialects: list[str]) -> dict[str, object]:
    """Find the package that has the most of the dialects."""
    best: dict[str, object] = {}
    most = 0
    for key in sorted(PACKAGES, key=lambda key: not set(PACKAGES[key][2].split()) & set(dialects)):
        if most == len(dialects) or not is_installed(key):
            continue
        try:
            loaded = session(key)
        except Exception as error:
            best = best or {"error": f"cannot load {key}: {error}"}
            continue
        count = sum(loaded.package.has(loaded.context, dialect) for dialect in dialects)
        if count > most:
            most = count
            best = {
                "package": key,
                "title": title_of(key),
                "hasAll": count == len(dialects),
                "interpreter": sys.executable,
                "files": own_files(key),
                "searched": sys.path,
            }
    return best


def answer(request: dict[str, str], text: bytes) -> tuple[dict[str, object], str]:
    """Give the header and the text of the reply."""
    try:
        if request["do"] == "choose":
            return choose(text.decode().split()), ""
        loaded = session(request["package"])
        if request["do"] == "has":
            return {"has": loaded.package.has(loaded.context, text.decode())}, ""
        if request["do"] == "document":
            return {"ops": loaded.package.document(text.decode())}, ""
        return {}, loaded.run(text, request["passes"], request["form"])
    except Exception as error:
        return {"error": str(error).strip().split("\n")[0] or type(error).__name__}, ""


def main() -> None:
    """Answer requests until there are no more."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        # What a package or a pass prints must not pass for a reply.
        os.dup2(2, 1)
        for line in requests:
            request = json.loads(line)
            header, text = answer(request, requests.read(request["size"]))
            body = text.encode(errors="replace")
            sys.stderr.flush()
            replies.write(json.dumps({"size": len(body), **header}).encode() + b"\n" + body)
            replies.flush()


if __name__ == "__main__":
    main()
