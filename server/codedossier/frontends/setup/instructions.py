"""Dossier's lines in an agent's instruction file. Subagents often get that file, and no MCP server."""

import codecs
import re
import shlex

_START = "<!-- dossier:start (`dossier setup` rewrites these lines) -->"
_END = "<!-- dossier:end -->"
_MARK = re.compile(r"(?m)(?:^|(?<=\r)|(?<=\A\ufeff))[ \t]*(<!-- dossier:(start|end)\b[^\r\n]*?-->)")
_LINES = """\
## Dossier

Dossier has indexed this repository's code, call graph and git history. Use its tools, or without them its commands:

- `dossier context "<task>"` first: the code, tests and commits that a task or an issue is about
- `dossier symbol <name>` shows a definition, and `dossier search "<meaning>"` finds one. For a literal string, grep
- `dossier callers <name>` before you change a signature
- `dossier why <path>:<line>` for the commit that explains a line
- `dossier architecture` for the modules and their layers
- `dossier review` before you call the work done, and `dossier tests` for the tests to run
"""


def encoding_of(saved: bytes) -> str:
    """One that writes every byte back. Our lines are ASCII, which the older encodings share with UTF-8."""
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(saved[:2], "utf-8")


def with_instructions(text: str, launcher: list[str]) -> str:
    """Nothing outside the marks changes. Raises ValueError where it is not clear which lines are ours."""
    spelling = f"\nHere, `dossier` is run as `{shlex.join(launcher)}`.\n" if launcher != ["dossier"] else ""
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    block = f"{_START}\n{_LINES}{spelling}{_END}".replace("\n", newline)
    marks = list(_MARK.finditer(text))
    if [mark[2] for mark in marks] == ["start", "end"]:
        return text[: marks[0].start(1)] + block + text[marks[1].end(1) :]
    if marks:
        raise ValueError("it should have one line with `dossier:start` and then one with `dossier:end`, or neither")
    gap = "" if not text.removeprefix("\ufeff") else newline * (1 if text.endswith(("\n", "\r")) else 2)
    return text + gap + block + newline
