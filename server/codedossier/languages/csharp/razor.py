"""A Razor file is a class: its markup is the body of a method, and its directives and `@code` are the members."""

import posixpath

from tree_sitter import Node

from codedossier.ir.links import Op
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.languages.csharp.markup import INHERITS
from codedossier.languages.csharp.reader import CSharpReader
from codedossier.languages.shared.namespaces import open_root
from codedossier.languages.shared.reader import children
from codedossier.languages.shared.writer import Scope

RAZOR_FILES = (".cshtml", ".razor")


class RazorReader(CSharpReader):
    def read_file(self, root: Node) -> None:
        open_root(self)
        for using in (each for each in children(root) if each.type == "using_directive"):
            self.read(using)
        page = self.declare("class", "")
        self.scope = Scope(self.scope, page, self.self_of(page), page)
        for statement in root.named_children:
            if statement.type not in ("using_directive", "class_declaration"):
                self.read(statement)
        self.add_base(page, self.local(INHERITS) or self.term(Op.EXTERNAL))
        for members in (each for each in children(root) if each.type == "class_declaration"):
            self.read_field(members, "body")


def imports_of(linker: Linker, unit: Unit) -> list[Unit]:
    """The files in the folders above a Razor file whose usings hold for it."""
    if not unit.path.lower().endswith(RAZOR_FILES):
        return []
    name = "_Imports.razor" if unit.path.lower().endswith(".razor") else "_ViewImports.cshtml"
    paths = (path for path in linker.paths_named(name) if unit.path.startswith(path.removesuffix(name)))
    return [found for path in paths if (found := linker.unit(path))]


def code_behind(linker: Linker, unit: Unit) -> list[Entity]:
    """The class in the `.cs` file beside a Razor file."""
    behind = unit.path.lower().endswith(RAZOR_FILES) and linker.unit(f"{unit.path}.cs")
    if not behind:
        return []
    stem = posixpath.splitext(posixpath.basename(unit.path))[0]
    classes = [behind.entity(at) for at, each in enumerate(behind.links.declarations) if each.form == "class"]
    return ([each for each in classes if each.declaration.name in (stem, f"{stem}Model")] or classes)[:1]
