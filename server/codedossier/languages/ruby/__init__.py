"""Ruby, with Rails: its templates and its signatures too."""

from dataclasses import replace
from pathlib import Path

from codedossier.languages.delimiters import DOUBLE_QUOTED, SINGLE_QUOTED, SLASHED, Delimiters
from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.ruby.macros import groups
from codedossier.languages.ruby.rbs import SignatureReader, as_comments
from codedossier.languages.ruby.reader import RubyReader
from codedossier.languages.ruby.rules import RubyRules
from codedossier.languages.ruby.views import ruby_in_erb, ruby_in_indented

_DELIMITERS = Delimiters(
    literals=(
        r"""<<[~-]?['"]?(?P<tag>[A-Z_]+)['"]?(?P<code>[^\n]*).*?(?:\n[ \t]*(?P=tag)\b|\Z)""",
        r'"(?:#\{[^{}\n]{0,200}+\}|[^"\\\n]|\\.)*+"',
        r"%[qQrwWi]?(?:\([^()]*+\)|\[[^\[\]]*+\]|\{[^{}]*+\})",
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
    files=(".rb", ".rake", ".gemspec", ".ru", "Rakefile", "Gemfile"),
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
    set_up=SetUp(always=r"^\s*(before\b|around\b|(def )?setup\b|let!|subject!)", on_request=r"^\s*(let|subject)\b"),
    test_paths=r"^(?!(.*/)?app/(models|controllers|services|jobs)/).*_(test|spec)\.rb$|(^|/)features/(step_definitions|support)/",
    migration_paths=r"(^|/)db/(post_)?migrate/",
    generated_paths=r"(^|/)db/(\w+_)?schema\.rb$|_pb\.rb$",
    configuration_paths=r"(^|/)Gemfile$|\.gemspec$",
)

LANGUAGES = (
    replace(_RUBY, delimiters=_DELIMITERS),
    replace(_RUBY, name="erb", files=(".erb",), queries=(), unwrap=ruby_in_erb, is_template=True),
    replace(_RUBY, name="haml", files=(".haml",), queries=(), unwrap=ruby_in_indented, is_template=True),
    replace(_RUBY, name="slim", files=(".slim",), queries=(), unwrap=ruby_in_indented, is_template=True),
    replace(_RUBY, name="builder", files=(".builder", ".jbuilder"), queries=(), is_template=True),
    replace(_RUBY, name="rbs", files=(".rbs",), queries=(), reader=SignatureReader, unwrap=as_comments),
)
