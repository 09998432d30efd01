"""How Ruby finds constants and methods."""

from codedossier.languages.language import words
from codedossier.languages.links import SELF
from codedossier.languages.ruby.reader import CLASS_SIDE, EXTENDS, TOP
from codedossier.languages.rules import Linker, Rules, entities
from codedossier.languages.values import FOREIGN, Entity, Foreign, Instance, Reference, Super, Value, Values, concrete


class RubyRules(Rules):
    family = "ruby"
    constructor = "initialize"
    call_member = "call"
    implicit_imports = True
    binds_by_name = True
    common_members = words("""
        all any? blank? call class clear close collect compact count create delete destroy dup each empty? fetch find
        first flatten freeze gsub id include? inspect is_a? join key? keys last length map match merge name new nil?
        open order present? push read reject reload respond_to? save select send size slice sort split strip sum to_a
        to_f to_h to_i to_s to_sym type uniq update value values where write
    """)

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        """A constant: in the classes written around it, then the ancestors of the innermost, then at the top."""
        lexical = []
        while scope.declaration.form != "module":
            lexical += [scope] if scope.declaration.form == "class" else []
            scope = scope.parent
        for holder in lexical:
            if found := linker.own_members(holder, name):
                return found
        for holder in entities(linker.lineage(lexical[0])[1:]) if lexical else ():
            if found := linker.own_members(holder, name):
                return found
        return linker.own_members(linker.namespace(self, TOP), name) or (Foreign(name),)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if name == "class" and isinstance(receiver, Instance):
            return ()
        if name[:1].isupper() or name.startswith("@"):
            return linker.member(receiver, name)
        owners = concrete((receiver.receiver,)) if isinstance(receiver, Super) else (receiver,)
        if owners and isinstance(owner := owners[0], Reference) and owner.entity.declaration.form == "class":
            return self._class_method(linker, owner, name, skipped=int(isinstance(receiver, Super)))
        found = linker.member(receiver, name)
        return found or linker.own_members(linker.namespace(self, TOP), name) or (FOREIGN if name in _KERNEL else ())

    def _class_method(self, linker: Linker, receiver: Reference, name: str, skipped: int) -> Values:
        for ancestor in entities(linker.lineage(receiver.entity)[skipped:]):
            found = linker.own_members(ancestor, CLASS_SIDE + name)
            for module in entities(linker.own_members(ancestor, EXTENDS)):
                found = found or linker.member(Instance(module), name)
            if methods := entities(found):
                return tuple(Reference(method, ((SELF, (receiver,)),), receiver.doubt) for method in methods)
        return (receiver,) if name == "new" else FOREIGN


_KERNEL = words("raise puts require require_relative lambda proc loop format block_given? send respond_to? is_a? nil?")
