"""Ruby, with Rails: its templates and its signatures too."""

import re
from dataclasses import replace
from pathlib import Path

from codedossier.languages.delimiters import DOUBLE_QUOTED, SINGLE_QUOTED, SLASHED, Delimiters
from codedossier.languages.language import Language, SetUp, blank_matches, words
from codedossier.languages.ruby.macros import groups
from codedossier.languages.ruby.rails.views import ruby_in_erb, ruby_in_indented
from codedossier.languages.ruby.rbs import SignatureReader, as_comments
from codedossier.languages.ruby.reader import RubyReader
from codedossier.languages.ruby.rules import RubyRules
from codedossier.languages.ruby.runners import RUNNERS

# The grammar finds no error in these. It takes the keyword on the next line for a method's name.
_BROKEN_OFF = re.compile(
    rb"def(?<![^\s]def)(?=[ ]*+\n)|\.(?<![.&]\.)(?=[ ]*+\n\s*+(?:if|unless|case|while|begin|end)\s)"
)


def _mended(source: bytes) -> bytes:
    return blank_matches(_BROKEN_OFF, source)


def _nested(opener: str, closer: str, depth: int = 3) -> str:
    """A pattern for a pair of brackets, which may hold more of their kind."""
    inner = f"|{_nested(opener, closer, depth - 1)}" if depth > 1 else ""
    return rf"\{opener}(?:[^\{opener}\{closer}\\]|\\.{inner}){{0,2000}}+\{closer}"


_DELIMITERS = Delimiters(
    literals=(
        r"""<<[~-]?['"]?(?P<tag>[A-Z_]+)['"]?(?P<code>[^\n]*).*?(?:\n[ \t]*(?P=tag)\b|\Z)""",
        '"(?:#' + _nested("{", "}") + r'|[^"\\\n]|\\.)*+"',
        rf"%[qQrwWi]?(?:{_nested('(', ')')}|{_nested('[', ']')}|{_nested('{', '}')})",
        r"\n=begin\b.*?(?:\n=end\b|\Z)",
        DOUBLE_QUOTED,
        SINGLE_QUOTED,
        SLASHED,
    ),
    block_starts=("",),
    # After a statement, `if` and its like are modifiers. A `def` with `=` has no `end`.
    block_keywords=r"(?:^[ \t]*+|(?<=[=(|<] )|(?<=\())"
    r"(?:class|module|if|unless|case|begin|(?:while|until|for)(?!.*\bdo$))\b(?![:?])"
    r"|(?<![\w.:])(?:def\b(?! [\w.?!]+(?:\(.*\))? = )|do\b(?!:))",
)
_RUBY = Language(
    name="ruby",
    grammar="ruby",
    files=(
        *(".rb", ".rake", ".gemspec", ".ru", ".thor", ".podspec", ".rbw"),
        *("Rakefile", "Gemfile", "Guardfile", "Capfile", "Vagrantfile", "Thorfile", "Fastfile", "Podfile"),
    ),
    folder=Path(__file__).parent,
    reader=RubyReader,
    rules=RubyRules(),
    keywords=words("""
        alias and begin break case class def defined do else elsif end ensure false for if in module next nil not
        or redo rescue retry return self super then true undef unless until when while yield
    """),
    comments=("#",),
    block_comments=(("=begin", "=end"),),
    groups=groups,
    set_up=SetUp(
        always=r"^\s*(before\b|around\b|(def )?setup\b|let!|subject!)",
        on_request=r"^\s*(let|subject)\b",
        shared=r"\bshared_(examples|context)",
    ),
    runners=RUNNERS,
    test_paths=r"^(?!(.*/)?app/(models|controllers|services|jobs)/).*_(test|spec)\.rb$|(^|/)features/(step_definitions|support)/",
    migration_paths=r"(^|/)db/(post_)?migrate/",
    generated_paths=r"(^|/)db/(\w+_)?schema\.rb$|_pb\.rb$",
    configuration_paths=r"(^|/)Gemfile$|\.gemspec$",
)

LANGUAGES = (
    replace(_RUBY, delimiters=_DELIMITERS, unwrap=_mended, interpreters=("ruby", "jruby")),
    replace(_RUBY, name="erb", files=(".erb",), queries=(), unwrap=ruby_in_erb, is_template=True),
    replace(_RUBY, name="haml", files=(".haml",), queries=(), unwrap=ruby_in_indented, is_template=True),
    replace(_RUBY, name="slim", files=(".slim",), queries=(), unwrap=ruby_in_indented, is_template=True),
    replace(_RUBY, name="builder", files=(".builder", ".jbuilder"), queries=(), is_template=True),
    replace(_RUBY, name="rbs", files=(".rbs",), queries=(), reader=SignatureReader, unwrap=as_comments),
)
