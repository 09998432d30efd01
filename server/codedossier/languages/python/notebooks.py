"""A Jupyter notebook as Python. Each line of a cell keeps its number in the file, and outputs are left out."""

import json
import re
from collections.abc import Iterator
from typing import Any

CELL = re.compile(r"^# %% cell (\d+)$")

_CELL_TYPE = re.compile(r'(?m)^([ \t]+)"cell_type":')
_MAGIC = re.compile(r"\s*(?:[%!?]|[\w, ]+=\s*[%!])")
# After any other `%%`, the cell is in another language.
_RUNS_PYTHON = ("%%time", "%%capture", "%%prun", "%%debug")


def as_python(text: str) -> str:
    """Empty for what is no notebook."""
    try:
        notebook = json.loads(text)
        # Before version 4 they stood in worksheets, and code was a cell's `input`.
        sheets = notebook.get("worksheets") or [notebook]
        cells = [(cell["cell_type"], _source(cell, notebook)) for sheet in sheets for cell in sheet["cells"]]
        is_python = _kernel_language(notebook).startswith("python")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return ""
    lines, starts = list[str](), _source_lines(text)
    for number, (kind, source) in enumerate(cells, 1):
        lines += [""] * (next(starts, 0) - len(lines))
        is_code = is_python and kind == "code" and (not source.startswith("%%") or source.startswith(_RUNS_PYTHON))
        lines.append(f"# %% cell {number}")
        lines += (_as_code(line) if is_code else f"# {line}".rstrip() for line in source.splitlines())
    return "\n".join(lines) + "\n"


def _source(cell: dict[str, Any], notebook: dict[str, Any]) -> str:
    """In version 2, the lines of a list have no endings."""
    source = cell.get("source", cell.get("input", ""))
    return source if isinstance(source, str) else ("\n" if notebook.get("nbformat") == 2 else "").join(source)


def _kernel_language(notebook: dict[str, Any]) -> str:
    metadata = notebook.get("metadata", {})
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
    return str(name or "python").lower()


def _source_lines(text: str) -> Iterator[int]:
    """How many lines come before each cell's `source`. An output may have that key too, further in."""
    if first := _CELL_TYPE.search(text):
        line, counted_to = 0, 0
        for found in re.finditer(f'\n{first[1]}"(?:source|input)":', text):
            line, counted_to = line + text.count("\n", counted_to, found.end()), found.end()
            yield line


def _as_code(line: str) -> str:
    code = line.lstrip()
    return (
        f"{line.removesuffix(code)}pass  # {code}" if _MAGIC.match(line) and not code.startswith(("% ", "!=")) else line
    )
