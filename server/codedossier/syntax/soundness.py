"""Whether a text that has had lines cut out of it is still the code that it was."""

from collections.abc import Iterable

from codedossier.languages import language_of
from codedossier.languages.shared.reader import text_of
from codedossier.syntax.parsing import parse_as_written
from codedossier.syntax.source import indentation, split_lines


def is_sound(path: str, text: str, seams: Iterable[int]) -> bool:
    """Whether code that was joined above these rows parses, and was not joined in a string that left its margin."""
    language, lines = language_of(path), split_lines(text)
    assert language
    root = parse_as_written(language, text).tree.root_node

    def is_in_outdented_string(row: int) -> bool:
        margin = indentation(lines[row])
        token = root.descendant_for_point_range((row, margin), (row, margin + 1))
        string = token and token.start_point[0] < row and token.parent
        return bool(string and indentation(lines[string.start_point[0]]) > margin)

    # A grammar may take the keyword that is left over from a block for a name.
    has_stray_keyword = any(not node.child_count and text_of(node) in language.keywords for node in root.named_children)
    return not root.has_error and not has_stray_keyword and not any(map(is_in_outdented_string, seams))
