"""Only the statements around a commit's changes are parsed, and they read as they do in the whole file."""

import textwrap

import pytest

from codedossier.git.parsing import Blob
from codedossier.history.compare.edits import Edit
from codedossier.history.compare.texts import Texts, Unreadable
from codedossier.syntax.extract import outline


def numbered(template, count=40):
    return "".join(template.replace("#n", str(number)) for number in range(count))


def edit_of(path, old, parsed=None):
    """The commit turns `OLD` into `NEW`."""

    def outliner(blob, text, read):
        if parsed is not None:
            parsed.append(text)
        return read(blob.path, text)

    texts = Texts(None, "utf-8", outliner)
    return Edit(texts.provide(Blob(path, b"old"), old), texts.provide(Blob(path, b"new"), old.replace("OLD", "NEW")))


def check_spans(path, old):
    """Returns how many lines were parsed at most."""
    parsed = []
    edit = edit_of(path, old, parsed)
    whole = {(each.qualified_name, each.start_line, each.end_line) for each in outline(path, old)}
    found = {(each.qualified_name, each.start_line, each.end_line) for each in edit.new_definitions}
    assert found <= whole
    assert any("edited" in name for name, _, _ in found)
    return max(text.count("\n") for text in parsed)


def test_a_library_in_one_closure_is_not_parsed_whole():
    others = numbered("  var v#n = #n;\n\n  function f#n(a) {\n    return a + #n;\n  }\n\n")
    edited = "  function edited(a) {\n    return OLD;\n  }\n\n"
    assert check_spans("lib.js", f";(function() {{\n\n{others}{edited}{others}  run();\n}}.call(this));\n") < 30


def test_imports_and_long_bodies_are_left_out():
    imports, body = numbered("import m#n\n"), numbered("    assert f(#n) == #n\n")
    assert check_spans("a.py", f"{imports}\n\ndef edited():\n{body}    OLD\n{body}") < 20


def test_a_function_keeps_its_overload_signatures():
    overloads = numbered("@overload\ndef edited(a: T#n) -> int: ...\n\n\n", 5)
    others = numbered("def f#n(a):\n    return a\n\n\n")
    assert check_spans("a.py", f"{others}{overloads}def edited(a):\n    return OLD\n\n\n{others}") < 50


def test_a_comment_between_attributes_starts_no_statement():
    method = "    [Case(1)]\n\n    // Another.\n    [Case(2)]\n    void f#n()\n    {\n        Run(#n);\n    }\n\n"
    edited = method.replace("f#n", "edited").replace("#n", "OLD")
    check_spans("A.cs", f"class A\n{{\n{numbered(method, 3)}{edited}}}\n")


def test_a_docstring_is_not_cut_in_half():
    docstring, body = '"""Title.\n\n' + numbered("    Paragraph #n.\n\n") + '    """', numbered("    a = #n\n")
    assert check_spans("a.py", f"def edited():\n    {docstring}\n\n{body}    return OLD\n") < 20


def test_an_outdented_label_starts_no_statement():
    methods = numbered("    def m#n\n      #n\n    end\n\n")
    inner = f"  class Cart\n{methods}  private\n\n{methods}  end\n"
    assert check_spans("a.rb", f"module Shop\n  def edited\n    OLD\n  end\n\n  A = 1\n\n{inner}end\n") < 40


def test_strings_that_leave_their_margin_do_not_join_two_tests():
    case = textwrap.dedent("""\
        it('#name', () => {
          check(#value, `
        <p>

        first
        second
        third
        fourth

        last
        `)
        })

    """)
    case = "".join(f"  {line}" if line.startswith(("it", " ", "}")) else line for line in case.splitlines(True))
    cases = case.replace("#name", "edited").replace("#value", "OLD") + case.replace("#name", "other")
    check_spans("a.test.ts", f"describe('page', () => {{\n{cases.replace('#value', '1')}}})\n")


def test_a_cut_does_not_end_in_a_here_document():
    text = numbered("line#n = #n\n", 8)
    check_spans("a.rb", f"A = 1\n\ndef edited\n  write <<EOF\n{text}\nlast = OLD\nEOF\nend\n")


def test_minified_code_is_not_parsed_though_its_lines_are_wrapped():
    edit = edit_of("lib.js", numbered(f"function f#n(){{return OLD{'+a' * 200}}}\n"))
    with pytest.raises(Unreadable):
        assert edit.new_definitions


def test_text_in_an_outdented_here_document_is_no_comment(repo):
    text = "A = 0\n\ntask :a do\n  write <<EOF\n" + numbered("line#n = #n\n", 8) + "{}" + numbered("line#n = #n\n", 3)
    for subject, note in (("Write", ""), ("Explain", "# A note\n")):
        repo.commit(subject, {"a.rb": text.format(note) + "EOF\nend\n\nB = 1\n\nC = 2\n"})
    assert repo.story("a.rb") == ["added: Write", "edited: Explain"]
