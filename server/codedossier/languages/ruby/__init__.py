"""Ruby."""

from pathlib import Path

from codedossier.languages.language import Language, words
from codedossier.languages.ruby.reader import RubyReader
from codedossier.languages.ruby.rules import RubyRules

LANGUAGES = (
    Language(
        name="ruby",
        grammar="ruby",
        files=(".rb", ".rake", ".gemspec", ".ru", ".jbuilder", ".builder", "Rakefile", "Gemfile"),
        folder=Path(__file__).parent,
        reader=RubyReader,
        rules=RubyRules(),
        keywords=words("""
            alias and begin break case class def defined do else elsif end ensure false for if in module next nil not
            or redo rescue retry return self super then true undef unless until when while yield
        """),
        comments=("#",),
        test_paths=r"_(test|spec)\.rb$|(^|/)features/(step_definitions|support)/",
        migration_paths=r"(^|/)db/(post_)?migrate/",
        generated_paths=r"(^|/)db/(\w+_)?schema\.rb$|_pb\.rb$",
        configuration_paths=r"(^|/)Gemfile$|\.gemspec$",
    ),
)
