"""Grades Rust's calls against the compiler's MIR.

    RUSTC_BOOTSTRAP=1 rustc --emit=mir -Zmir-include-spans=on -Zmir-opt-level=0 -Ztrim-diagnostic-paths=no … src/lib.rs
    dossier export calls | python bench/rust_calls.py CRATE.mir

Run both in the workspace's root. A site is a function's name that is written as a call. A target is known by its file,
its type and its name, so two `impl`s of one generic trait for one type count as the same.
Derived methods are a library's.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from call_grades import Site, lines_of, report

# A file, and a name with that of its type.
Target = tuple[str, str]

_DEFINITION = re.compile(
    r"(?m)^fn ([\w:]*?)(?:<impl at (\S+?):(\d+):[^>]*>::)?(\w+)\(.*\n(?:.*debug.*\n)*.* at (\S+?):\d"
)
_USE = re.compile(r"// \+ span: (\S+?):\d+:\d+: (\d+):(\d+)\n(?:.*user_ty.*\n)?.*const_: .* val: Value\((.*)\) \}")


def erased(text: str) -> str:
    """Without type arguments."""
    while (shorter := re.sub(r"(::|(?<=\w))<(?!impl )[^<>]*>", "", text.replace("->", ""))) != text:
        text = shorter
    return text


def definitions(mir: str) -> dict[str, dict[str, str]]:
    """By its name with that of its type, the file of each function by its module."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for module, file, line, name, path in _DEFINITION.findall(mir):
        owner = module.rstrip(":").rpartition("::")[2]
        if file:
            heading = erased(" ".join(lines_of(file)[int(line) - 1 :][:6]).partition("{")[0].partition(" where ")[0])
            owner = re.findall(r"\w+", heading)[-1] if re.match(r"\s*(unsafe )?impl", heading) else "Derived"
        found[f"{owner}.{name}" if file or owner[:1].isupper() else name][module.rstrip(":")] = path
    for path in {path for each in found.values() for path in each.values()}:
        for trait, body in re.findall(r"(?ms)^(?:pub\S* )?(?:unsafe )?trait (\w+)(.*?)^\}", "\n".join(lines_of(path))):
            for name in re.findall(r"(?m)^    (?:unsafe )?fn (\w+)", body):
                found[f"{trait}.{name}"][path] = path
    return found


def targets(callee: str, defined: dict[str, dict[str, str]]) -> set[Target]:
    owner, _, name = erased(callee).rpartition("::")
    for each in owner.strip("<>").split(" as "):
        module, _, last = re.sub(r".*<impl |^&(mut )?", "", each).rpartition("::")
        is_function = not last[:1].isupper() and "<" not in owner
        key, module = (name, each) if is_function else (f"{last}.{name}", module)
        if (files := defined.get(key)) and not re.match(r"(core|std|alloc)\b", owner):
            return {(path, key) for path in ([files[module]] if module in files else files.values())}
    return set()


def main() -> None:
    mir = Path(sys.argv[1]).read_text()
    defined = definitions(mir)
    truths: dict[Site, set[Target]] = defaultdict(set)
    for path, line, column, callee in _USE.findall(mir):
        name = erased(callee).rpartition("::")[2]
        text = "".join(lines_of(path)[int(line) - 1 : int(line)])
        if name[:1].islower() and text[: int(column) - 1].endswith(name) and text[int(column) - 1 :].startswith("("):
            truths[path, int(line), name] |= targets(callee, defined)
    report(truths, lambda target: (target["path"], re.sub(r"[(#~].*", "", target["id"].partition("::")[2])))


if __name__ == "__main__":
    main()
