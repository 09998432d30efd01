"""What doc comments say: types as phpDocumentor, PHPStan and Psalm write them, and Doctrine's annotations."""

import re
from collections import deque
from collections.abc import Iterator

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Parameter
from codedossier.languages.language import words
from codedossier.languages.php.names import NameReader

# The name of a site that makes no edge, and says on which line an attribute or an annotation is.
ATTRIBUTE = "#[]"

_TAG = re.compile(r"(?:^|(?<=[\s*]))@(?:phpstan-|psalm-)?([a-z][\w-]*)((?:[^@]|(?<![\s*])@)*)")
_MARGIN = re.compile(r"\n\s*\*(?!/)")
_TOKEN = re.compile(r"""\$?[\w\\][\w\\-]*(?:::[\w*]+)?|'[^']*'|"[^"]*"|\[\]|\.\.\.|\S""")
_ARRAYS = words("array iterable list non-empty-array non-empty-list")
_CALLABLES = ("callable", "closure", "\\closure")
_CLOSERS = {"<": ">", "{": "}", "(": ")"}
_MAX_TAG_LENGTH = 2000

_STRING = rb'"(?:[^"]|"")*+"'
_ANNOTATION = re.compile(rb'(?<=[\s*])@([A-Z][\w\\]*)(?:\(((?:%s|[^"()])*+)\))?' % _STRING)
_ARGUMENT = re.compile(rb'(?:(\w+)\s*=\s*)?(%s|\{(?:%s|[^"{}])*+\})' % (_STRING, _STRING))


def doc_comment(node: Node) -> Node | None:
    before = node.prev_named_sibling
    while before and before.type == "comment" and not (before.text or b"").startswith(b"/**"):
        before = before.prev_named_sibling
    return before if before and before.type == "comment" else None


def _take(tokens: deque[str], *wanted: str) -> str:
    return tokens.popleft() if tokens and tokens[0] in wanted else ""


class DocReader(NameReader):
    def tags(self, comment: Node | None, *names: str) -> Iterator[deque[str]]:
        """The tokens after each. Whatever reads a type takes that off their front."""
        for name, rest in _TAG.findall(_MARGIN.sub(" ", self.text(comment))) if comment else ():
            if name in names:
                # A bracket after a space starts the description, as in `@return Foo (or null)`.
                rest = re.sub(r"(?<=\w) +(?=[<({])", " . ", rest[:_MAX_TAG_LENGTH])
                yield deque(_TOKEN.findall(rest))

    def stated_type(self, comment: Node | None, *names: str) -> int:
        """Of several the last, since a checker's own tag follows the plain one."""
        return self.first(UNKNOWN, *reversed([self.doc_type(tag) for tag in self.tags(comment, *names)]))

    def stated_variables(self, comment: Node | None, *names: str) -> dict[str, int]:
        """The type of each variable, which is written before it or after it. Under "" where none is named."""
        found: dict[str, int] = {}
        for tokens in self.tags(comment, *names):
            name = tokens.popleft() if tokens and tokens[0].startswith("$") and tokens[0] != "$this" else ""
            stated = self.doc_type(tokens)
            _take(tokens, "...")
            name = name or (tokens[0] if tokens and tokens[0].startswith("$") else "")
            found[name[1:]] = stated or found.get(name[1:], UNKNOWN)
        return found

    def bind_templates(self, comment: Node | None) -> tuple[int, ...]:
        found: dict[str, int] = {}
        for tokens in self.tags(comment, "template", "template-covariant", "template-contravariant"):
            name = tokens.popleft() if tokens else ""
            bound = self.doc_type(tokens) if _take(tokens, "of", "as") else UNKNOWN
            found[name] = self.term(Op.TYPE_VARIABLE, name, (bound,) if bound else ())
            self.bind(f"type {name}", found[name])
        for tokens in self.tags(comment, "type"):
            name = tokens.popleft() if tokens else ""
            _take(tokens, "=")
            self.bind(f"type {name}", self.doc_type(tokens))
        return tuple(found.values())

    def doc_type(self, tokens: deque[str]) -> int:
        alternatives = [self._single_type(tokens)]
        while _take(tokens, "|", "&"):
            alternatives.append(self._single_type(tokens))
        return self.either(alternatives)

    def _single_type(self, tokens: deque[str]) -> int:
        _take(tokens, "?")
        if _take(tokens, "("):
            found = self.first(UNKNOWN, *self._listed_types(tokens, ")")[:1])
        elif tokens and (tokens[0] == "$this" or re.match(r"""[\w\\'"]""", tokens[0])):
            found = self._named_type(tokens.popleft(), tokens)
        else:
            return UNKNOWN
        while _take(tokens, "[]"):
            found = self.array_of(found)
        return found

    def _listed_types(self, tokens: deque[str], closer: str) -> list[int]:
        """What follows the type in an item is passed over. An item with a key has none."""
        found = []
        while tokens and not _take(tokens, closer):
            _take(tokens, "covariant", "contravariant")
            stated = self.doc_type(tokens)
            while tokens and tokens[0] not in (",", closer):
                if (token := tokens.popleft()) in _CLOSERS:
                    self._listed_types(tokens, _CLOSERS[token])
                stated = UNKNOWN if token in (":", "is") else stated
            found.append(stated)
            _take(tokens, ",")
        return found

    def _named_type(self, name: str, tokens: deque[str]) -> int:
        opener = _take(tokens, "<", "{", *("(" if name.lower() in _CALLABLES else ""))
        arguments = self._listed_types(tokens, _CLOSERS[opener]) if opener else []
        if opener == "(":
            result = self._single_type(tokens) if _take(tokens, ":") else UNKNOWN
            return self.function_type([Parameter("", each) for each in arguments], result)
        if opener == "{":
            return self.term(Op.TUPLE, "", tuple(arguments)) if any(arguments) else UNKNOWN
        if name in _ARRAYS or name == "class-string":
            # A class has the members that its instances have.
            last = arguments[-1] if arguments else UNKNOWN
            return self.array_of(last) if name in _ARRAYS else last
        for known in (self.local(f"type {name}"), self.keyword_type(name)):
            if known is not None:
                return known
        if not re.fullmatch(r"(?!\d)[\w\\]+", name):
            return self.scalar
        # A collection may be written without the type of its keys.
        return self.instance(self.class_named(name), *(arguments * 2 if len(arguments) == 1 else arguments))

    def read_annotations(self, comment: Node | None) -> list[int]:
        """`@Route("/a", methods={"GET"})` is read as the attribute that it stands for, with its strings alone."""
        if not comment:
            return []
        found = []
        for each in _ANNOTATION.finditer(self._source, comment.start_byte, comment.end_byte):
            arguments = _ARGUMENT.finditer(self._source, *each.span(2)) if each[2] else ()
            found.append(self.call(self.class_named(each[1].decode()), *map(self._annotation_argument, arguments)))
            self.site("alias", found[-1], comment, ATTRIBUTE)
            self.sites[-1].line += self._source.count(b"\n", comment.start_byte, each.start())
        return found

    def _annotation_argument(self, argument: re.Match[bytes]) -> int:
        strings = re.compile(_STRING).finditer(self._source, *argument.span(2))
        texts = [self.joined(self.scalar, [self.visible(each.start() + 1, each.end() - 1)]) for each in strings]
        value = self.listed(UNKNOWN, texts) if argument[2].startswith(b"{") else texts[0]
        return self.term(Op.KEYWORD, argument[1].decode(), (value,)) if argument[1] else value
