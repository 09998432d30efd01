"""Markdown in which whatever comes from the repository stays text."""

import json
import re
from urllib.parse import quote

from codedossier.operations.answers.text import printable

# Words and punctuation of which no renderer makes markup, an icon or a link, in the middle of a line.
_HARMLESS = re.compile(r"(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[ ,.:;%'\"()/#!?+=-])*")
_AUTOLINK = re.compile(r"//|www\.", re.IGNORECASE)


def literal(text: str) -> str:
    """A code span. Neovim would show backslash escapes."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text).strip() or ' '}{padding}{fence}"


def prose(text: str) -> str:
    return text if _HARMLESS.fullmatch(text) and not _AUTOLINK.search(text) else literal(text)


def plain_text(markdown: str) -> str:
    """Of paragraphs with inline markup."""
    from markdown_it import MarkdownIt  # Few clients need it.

    parser = MarkdownIt()
    # By default it takes no `file:` link for a link.
    vars(parser)["validateLink"] = lambda link: True
    paragraphs = (block.children for block in parser.parse(markdown) if block.children)
    return "\n\n".join(
        "".join("\n" if token.type.endswith("break") else token.content for token in tokens) for tokens in paragraphs
    )


def command_link(label: str, command: str, argument: dict[str, str]) -> str:
    # VS Code decodes the link twice.
    arguments = json.dumps([argument]).replace("%", "\\u0025")
    return f"[{label}](command:dossier.{command}?{quote(arguments, safe='')})"
