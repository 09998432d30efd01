"""What stands for a symbol in search: words for BM25, and texts to embed. A long function has several of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from codedossier.languages import all_languages, language_named
from codedossier.languages.language import Language
from codedossier.model import CALLABLE_KINDS, Definition, FileFacts
from codedossier.store.symbols import StoredSymbol
from codedossier.syntax.words import first_telling_words, telling_words

S = TypeVar("S", Definition, StoredSymbol)

# With this many, few embedding texts reach the 48 tokens that the model reads.
_EMBEDDED_WORDS = 32
# The folders nearest to a file say what it is about. Those further up are the same for most files.
_EMBEDDED_FOLDERS = 2
# Embedding is the largest cost of an index, and tests are often half of it. More words found tests no better.
_EMBEDDED_WORDS_OF_A_TEST = 12
# A test's name says most, so a long one is kept up to this.
_TEST_NAME_WORDS = 18
_FIRST_SENTENCE_LENGTH = 130
# Fields are weighed before BM25 saturates a word's count, which ranks better than adding a score for each field.
_NAME_WEIGHT = 3
_LINES_PER_PART = 50
_COMMENT_MARKUP = re.compile(r"[/*#\"`{}]+|@\w+|:\w+:|</?\w+>")
_LICENCE = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.。])\s")


class _Text(NamedTuple):
    comment: Sequence[str]
    body: Sequence[str]

    def later_parts(self, symbol: Definition | StoredSymbol) -> list[Sequence[str]]:
        """An embedding text covers only the start of a body, and BM25 all but ignores one word in a very long one."""
        is_long = len(self.body) >= 2 * _LINES_PER_PART and symbol.kind in (*CALLABLE_KINDS, "section", "template")
        starts = range(_LINES_PER_PART, len(self.body), _LINES_PER_PART) if is_long else ()
        return [self.body[start : start + _LINES_PER_PART] for start in starts]


def _children(symbols: Iterable[S]) -> Mapping[int | None, list[S]]:
    children = defaultdict(list)
    for symbol in symbols:
        children[symbol.parent].append(symbol)
    return children


def _text(symbol: S, docstring: range, children: Sequence[S], lines: Sequence[str]) -> _Text:
    """A class is its skeleton: members are found by themselves, so each leaves only the line of its name."""
    left_out = set(docstring) - {symbol.line}
    for child in children if symbol.kind in ("class", "block") else ():
        if child.kind != "field":
            left_out.update(range(child.comment_line, child.line), range(child.line + 1, child.end_line + 1))
    comment = [*lines[symbol.comment_line - 1 : symbol.start_line - 1], *(lines[number - 1] for number in docstring)]
    body = lines[symbol.start_line - 1 : symbol.end_line]
    if left_out:
        body = [line for number, line in enumerate(body, symbol.start_line) if number not in left_out]
    return _Text(comment, body)


def _embedding_text(title: list[str], text: _Text, keywords: Set[str], most_words: int = _EMBEDDED_WORDS) -> str:
    sentence = _first_sentence(text.comment) if text.comment else ""
    start, said = [*title, *sentence.split()][:most_words], {*title, *telling_words(sentence)}
    rest = first_telling_words("\n".join([*text.body, *text.comment]), most_words - len(start), said, keywords)
    return " ".join(start + rest)


def _first_sentence(comment: Sequence[str]) -> str:
    prose = " ".join(_COMMENT_MARKUP.sub(" ", " ".join(comment[:8])).split())
    return _SENTENCE_END.split(prose, 1)[0][:_FIRST_SENTENCE_LENGTH]


def _is_preamble(lines: Sequence[str], language: Language) -> bool:
    """Whether they hold nothing but a licence notice and plain statements that open with a keyword, as imports do."""
    markers, written = (*language.comments, "*"), list(filter(None, map(str.strip, lines)))
    comments = [line for line in written if line.startswith(markers)]
    statements = (line for line in written if not line.startswith(markers))
    return (not comments or any(map(_LICENCE.search, comments[:3]))) and all(
        line.split()[0] in language.keywords and "=" not in line and "(" not in line for line in statements
    )


def embedding_texts(path: str, facts: FileFacts, lines: Sequence[str]) -> list[list[str]]:
    """For each definition: the words of its name and its path, its comment's first sentence, then its other words.

    That embeds six times faster than the code itself and ranks about as well. Fields, generated code and a file's
    preamble get none, and neither do the blocks of a test file, which are mostly imports.
    """
    children, language = _children(facts.definitions), language_named(facts.language)
    keywords, is_test = language.keywords if language else frozenset(), facts.role == "test"
    *folders, file_name = PurePosixPath(path).with_suffix("").parts
    # A lone folder is mostly `src`, or the package.
    place = " ".join([file_name, *([] if is_test or len(folders) == 1 else folders[-_EMBEDDED_FOLDERS:])])

    def is_embedded(found: Definition) -> bool:
        if found.kind != "block":
            return found.kind != "field"
        return not (is_test or (language and found.start_line == 1 and _is_preamble(lines[: found.end_line], language)))

    def of(position: int, found: Definition) -> list[str]:
        title = list(telling_words(place if found.kind == "block" else f"{found.qualified_name} {place}"))
        docstring = range(found.docstring[0], found.docstring[1] + 1) if found.docstring else range(0)
        text = _text(found, docstring, children.get(position, []), lines)
        parts = [text, *(_Text((), part) for part in text.later_parts(found))]
        most_words = min(max(len(title), _EMBEDDED_WORDS_OF_A_TEST), _TEST_NAME_WORDS) if is_test else _EMBEDDED_WORDS
        return list(filter(None, dict.fromkeys(_embedding_text(title, part, keywords, most_words) for part in parts)))

    return [
        of(position, found) if facts.role != "generated" and is_embedded(found) else []
        for position, found in enumerate(facts.definitions)
    ]


@cache
def _common_keywords() -> set[str]:
    languages_with = Counter(word for language in all_languages() for word in language.keywords)
    return {word for word, languages in languages_with.items() if languages > 1}


def embedding_text_of(text: str) -> str:
    """For code in any language, with no name or file."""
    return _embedding_text([], _Text((), text.split("\n")), _common_keywords())


def searchable_texts(path: str, symbols: Sequence[StoredSymbol], lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each symbol's key with its text, and again with that of each later part."""
    children, place = _children(symbols), str(PurePosixPath(path).with_suffix(""))
    for symbol in symbols:
        names = [] if symbol.name.startswith("(") else [symbol.name] * _NAME_WEIGHT
        title = [place, symbol.qualified_name.removesuffix(symbol.name), *names]
        text = _text(symbol, symbol.docstring, children.get(symbol.key, []), lines)
        for part in ([*text.comment, *text.body], *text.later_parts(symbol)):
            yield symbol.key, "\n".join([*title, *part])
