"""Turning files into rows, in worker processes that may crash."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec import msgpack
from msgspec.structs import replace

from codedossier.file_types import in_force, using
from codedossier.indexing.stages.keyword_entries import pack_entries
from codedossier.languages import language_of, script_language
from codedossier.model import FileFacts, symbol_key, text_key
from codedossier.store.packing import compress
from codedossier.store.symbols import StoredSymbol
from codedossier.store.writing import NO_FILE, Extracted, Shape
from codedossier.syntax.extract import extract_masked
from codedossier.syntax.passages import embedding_texts
from codedossier.syntax.roles import is_template
from codedossier.syntax.source import MAX_FILE_BYTES, most_bytes, size_refusal, source_text, split_lines, text_refusal
from codedossier.workers.child import Child
from codedossier.workers.crash_guard import KEY_BYTES, CrashMarker, Unparsable, guarded_call

_MAX_COMPILED_TEMPLATE = 100_000


def _symbols(path: str, facts: FileFacts) -> list[StoredSymbol]:
    keys = [symbol_key(path, definition.local_id) for definition in facts.definitions]
    return [
        StoredSymbol(
            key=key,
            file=NO_FILE,
            path=path,
            language=facts.language,
            parent=None if found.parent is None else keys[found.parent],
            local_id=found.local_id,
            name=found.name,
            qualified_name=found.qualified_name,
            kind=found.kind,
            line=found.line,
            column=found.column,
            start_line=found.start_line,
            end_line=found.end_line,
            comment_line=found.comment_line,
            docstring_line=found.docstring[0] if found.docstring else 0,
            docstring_lines=found.docstring[1] - found.docstring[0] + 1 if found.docstring else 0,
            is_test=facts.role == "test" or found.kind == "test" or found.is_test_code,
        )
        for key, found in zip(keys, facts.definitions, strict=True)
    ]


def _shapes(facts: FileFacts, lines: list[str]) -> list[Shape]:
    before = [0, *accumulate(map(len, map(str.strip, lines)))]
    return [
        (found.complexity, found.nesting, before[min(found.end_line, len(lines))] - before[found.start_line - 1])
        for found in facts.definitions
    ]


def _is_compiled_template(path: str, text: str) -> bool:
    """One for email is often built into a few long lines, and is rendered like any other."""
    is_small_text = len(text) <= _MAX_COMPILED_TEMPLATE and "\0" not in text
    return is_small_text and not language_of(path) and "{{" in text and is_template(path, text)


def extract_file(path: str, data: bytes, encoding: str) -> Extracted | str:
    """Its rows, or the reason why it is skipped."""
    if len(data) > most_bytes(path):
        return f"too large: over the limit of {most_bytes(path):,} bytes"
    decoded = source_text(path, data, encoding)
    if not decoded and data.strip(b"\xef\xbb\xbf\xff\xfe \r\n"):
        return "damaged: its cells cannot be read"
    if len(data) > MAX_FILE_BYTES and (refusal := size_refusal(len(decoded))):
        return refusal
    # This version's first line counts, whatever the stored one says.
    script = script_language(path, decoded)
    with using(replace(in_force.get(), scripts={path: script} if script else {})):
        return _extract_text(path, data, decoded, script)


def _extract_text(path: str, data: bytes, decoded: str, script: str) -> Extracted | str:
    if (refusal := text_refusal(decoded)) and not _is_compiled_template(path, decoded):
        return refusal
    text, facts = extract_masked(path, decoded)
    lines = split_lines(text)
    symbols = _symbols(path, facts)
    texts_by_key = {
        (symbol.key, part, text_key(embedded)): embedded
        for symbol, parts in zip(symbols, embedding_texts(path, facts, lines), strict=True)
        for part, embedded in enumerate(parts)
    }
    return Extracted(
        language=facts.language,
        role=facts.role,
        script=script,
        lines=len(lines),
        # A replacement character that the file spells out itself is no fault of the encoding.
        garbled="\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode()),
        masked=text != decoded,
        symbols=symbols,
        shapes=_shapes(facts, lines),
        vector_keys=list(texts_by_key),
        packed_links=compress(facts.links),
        packed_text=compress(text.encode()),
        packed_embedding_texts=compress(
            msgpack.encode({key: embedded for (_, _, key), embedded in texts_by_key.items()})
        ),
        packed_entries=pack_entries(path, facts.role, symbols, lines),
    )


def _extract_files(marker: CrashMarker, files: Sequence[tuple[str, bytes]], encoding: str) -> list[Extracted | str]:
    outcomes: list[Extracted | str] = []
    for number, (path, data) in enumerate(files, 1):
        try:
            with marker.parsing(number.to_bytes(KEY_BYTES)):
                outcomes.append(extract_file(path, data, encoding))
        except Unparsable as reason:
            outcomes.append(str(reason))
    return outcomes


def extract_all(worker: Child, files: Sequence[tuple[str, bytes]], encoding: str) -> list[Extracted | str]:
    """Each file's rows, or the reason why it is skipped."""
    return guarded_call(worker, _extract_files, files, encoding) if files else []
