"""What stands for a symbol in search: fields of words for BM25, and a gist to embed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import TypeVar

from codedossier.languages import all_languages, language_named
from codedossier.model import Definition, FileFacts
from codedossier.store.symbols import StoredSymbol
from codedossier.syntax.words import compounds, split_words

S = TypeVar("S", Definition, StoredSymbol)

CODE_FIELDS = ("name", "scope", "path", "comment", "body", "identifiers")
# The model reads 48 tokens of a gist, and no word is less than one.
_GIST_WORDS = 46


def _children(symbols: Iterable[S]) -> Mapping[int | None, list[S]]:
    children = defaultdict(list)
    for symbol in symbols:
        children[symbol.parent].append(symbol)
    return children


def _body(symbol: S, children: Sequence[S], lines: Sequence[str]) -> list[str]:
    """A class is its skeleton: members are found by themselves, so each leaves only the line of its name."""
    if symbol.kind != "class":
        return list(lines[symbol.start_line - 1 : symbol.end_line])
    body: list[str] = []
    next_line: int = symbol.start_line
    for child in children:
        if child.kind != "field" and symbol.start_line < child.comment_line and child.end_line <= symbol.end_line:
            body.extend(lines[next_line - 1 : child.comment_line - 1])
            body.append(lines[child.line - 1])
            next_line = max(next_line, child.end_line + 1)
    return [*body, *lines[next_line - 1 : symbol.end_line]]


def _comment(symbol: Definition | StoredSymbol, lines: Sequence[str]) -> Sequence[str]:
    return lines[symbol.comment_line - 1 : symbol.start_line - 1]


def _distinct_words(lines: Iterable[str], left_out: set[str]) -> Iterator[str]:
    for line in lines:
        for word in map(str.lower, split_words(line)):
            if word not in left_out and not word.isdigit() and (len(word) > 1 or not word.isascii()):
                left_out.add(word)
                yield word


def gists(path: str, facts: FileFacts, lines: Sequence[str]) -> list[str]:
    """For each definition, the distinct words of its name, its file's name, its comment and its body.

    That embeds six times faster than the code itself and ranks about as well. Fields and generated code get none.
    """
    children, language = _children(facts.definitions), language_named(facts.language)
    keywords = language.keywords if language else ()
    file_name = PurePosixPath(path).stem

    def gist(position: int, found: Definition) -> str:
        title = list(_distinct_words([found.qualified_name if found.kind != "block" else "", file_name], set()))
        text = chain(_comment(found, lines), _body(found, children.get(position, []), lines))
        return " ".join(islice(chain(title, _distinct_words(text, {*title, *keywords})), _GIST_WORDS))

    return [
        "" if found.kind == "field" or facts.role == "generated" else gist(position, found)
        for position, found in enumerate(facts.definitions)
    ]


def gist_of_text(text: str) -> str:
    """For code in any language, with no name or file."""
    keywords = Counter(word for language in all_languages() for word in language.keywords)
    common = {word for word, languages in keywords.items() if languages > 1}
    return " ".join(islice(_distinct_words(text.split("\n"), common), _GIST_WORDS))


def code_fields(path: str, symbols: Sequence[StoredSymbol], lines: Sequence[str]) -> Iterator[dict[str, str]]:
    children = _children(symbols)
    path_words = " ".join(split_words(str(PurePosixPath(path).with_suffix(""))))
    for symbol in symbols:
        body = "\n".join(_body(symbol, children.get(symbol.key, []), lines))
        is_named = symbol.kind != "block"
        yield {
            "name": " ".join(split_words(symbol.name)) if is_named else "",
            "scope": " ".join(split_words(symbol.qualified_name.removesuffix(symbol.name))) if is_named else "",
            "path": path_words,
            "comment": " ".join(split_words("\n".join(_comment(symbol, lines)))),
            "body": " ".join(split_words(body)),
            "identifiers": " ".join(compounds(body)),
        }
