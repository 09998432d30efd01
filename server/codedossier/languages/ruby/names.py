"""The names under which a Ruby file lists what it declares, and those that Rails derives from one another."""

from functools import lru_cache
from typing import Literal

import inflection

_WORDS_REMEMBERED = 20_000

CORE_CLASSES = frozenset({"Object", "Array", "Hash", "String", "Symbol", "Numeric", "Range", "Regexp", "Time"})
# The namespace of what is defined outside any class.
TOP = "Object"
MODEL = "ActiveRecord::Base"
RELATION = "ActiveRecord::Relation"
VIEW = "ActionView::Base"
EXAMPLE = "RSpec::Core::ExampleGroup"
# Lists every template, by its path under `views` and without extensions.
TEMPLATES = "<templates>"

# A member's name starts with its side: that of instances, of the class itself, or of a class that includes the module.
INSTANCE_SIDE = ""
CLASS_SIDE = "self."
INCLUDER_SIDE = "includer."

# Stands for an instance of the receiver in the types of a class's own methods.
INSTANCE = "<instance>"
# The parameter whose type is the tuple that a method yields.
BLOCK = "&"
# Starts the second name of every class. See `loosely`.
LOOSE = "~"

# What a class can say of itself. A fallback takes the calls that nothing else answers. A pattern matches the names of
# methods that it may call by a computed name.
AncestryLink = Literal["superclass", "include", "prepend", "table", "fallback", "pattern"]


def ancestry_key(namespace: str, link: AncestryLink) -> str:
    """One name for each class, so that a change to one class's ancestry leaves the others' users alone.

    Patterns change with many an edit, and no call depends on them.
    """
    return f"<patterns> {namespace}" if link == "pattern" else f"<ties> {namespace}"


def includer_key(module: str) -> str:
    """By its last name, which is all that an `include` is sure to show."""
    return f"<includes> {module.rpartition('::')[2]}"


def signature_key(member: str) -> str:
    return f"<signature> {member}"


def table_namespace(table: str) -> str:
    return f"<table> {table}"


def gem_key(folder: str) -> str:
    return f"<gem> {folder}"


def macro_namespace(method: str) -> str:
    """A method such as `acts_as_tree` acts like a module that its callers include."""
    return f"{method}()"


def loosely(name: str) -> str:
    """The same for `api_key`, `ApiKey` and `APIKey`, so that no application's own acronyms need to be known."""
    return LOOSE + name.replace("_", "").lower()


def underscore(name: str) -> str:
    return inflection.underscore(name).replace("::", "/")


# The library has the rules of Rails, and tries some fifty patterns on each word.
singular = lru_cache(_WORDS_REMEMBERED)(inflection.singularize)
plural = lru_cache(_WORDS_REMEMBERED)(inflection.pluralize)
