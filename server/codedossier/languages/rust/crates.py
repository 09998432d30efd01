"""Which file a module or a crate is, from Cargo's manifests and conventions."""

import posixpath
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from codedossier.ir.links import Op
from codedossier.ir.rules import Linker, closest
from codedossier.ir.values import Unit

_CONVENTIONAL_ROOT = re.compile(r"(^|/)((lib|main|build)|(src/bin|tests|examples|benches)/\w[\w-]*)\.rs$")


@dataclass(frozen=True)
class Package:
    folder: str
    # As code spells it.
    name: str
    library: str
    # The first files of all its crates, where the manifest gives them.
    roots: tuple[str, ...]
    # The name that it gives a dependency, with the dependency's own.
    renamed: tuple[tuple[str, str], ...]


def _packages(linker: Linker) -> tuple[Package, ...]:
    def read_all() -> tuple[Package, ...]:
        found = (_package(path, linker.text(path) or "") for path in linker.paths_named("Cargo.toml"))
        return tuple(filter(None, found))

    return linker.remember("cargo packages", read_all)


def _package(path: str, text: str) -> Package | None:
    folder = posixpath.dirname(path)
    try:
        manifest: dict[str, Any] = tomllib.loads(text)
        library = manifest.get("lib", {})
        targets = [library, *(each for kind in ("bin", "test", "example", "bench") for each in manifest.get(kind, ()))]
        dependencies = {**manifest.get("dependencies", {}), **manifest.get("dev-dependencies", {})}
        return Package(
            folder,
            _spelled(library.get("name") or manifest["package"]["name"]),
            _joined(folder, library.get("path", "src/lib.rs")),
            tuple(_joined(folder, each["path"]) for each in targets if "path" in each),
            tuple(
                (_spelled(name), _spelled(source["package"]))
                for name, source in dependencies.items()
                if isinstance(source, dict) and "package" in source
            ),
        )
    except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
        # A workspace's own manifest, or one that is half written.
        return None


def _spelled(name: str) -> str:
    return name.replace("-", "_")


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def package_of(linker: Linker, unit: Unit) -> Package | None:
    around = [each for each in _packages(linker) if not each.folder or unit.path.startswith(f"{each.folder}/")]
    return max(around, key=lambda each: len(each.folder), default=None)


def crate_named(linker: Linker, user: Unit, name: str) -> Unit | None:
    if package := package_of(linker, user):
        name = dict(package.renamed).get(name, name)
    libraries = closest(user.path, [each.library for each in _packages(linker) if each.name == name])
    return linker.unit(libraries[0]) if len(libraries) == 1 else None


def _is_root(linker: Linker, path: str) -> bool:
    if any(path in each.roots for each in _packages(linker)):
        return True
    folder = posixpath.dirname(path)
    # `src/tests/cart.rs` is a module like any other.
    return bool(_CONVENTIONAL_ROOT.search(path)) and not (
        linker.unit(f"{folder}.rs") or linker.unit(f"{folder}/mod.rs")
    )


def child_file(linker: Linker, parent: Unit, name: str) -> Unit | None:
    owns_folder = posixpath.basename(parent.path) == "mod.rs" or _is_root(linker, parent.path)
    stem = _joined(posixpath.dirname(parent.path) if owns_folder else parent.path.removesuffix(".rs"), name)
    return linker.unit(f"{stem}.rs") or linker.unit(f"{stem}/mod.rs")


def placed_file(linker: Linker, parent: Unit, path: str) -> Unit | None:
    """What `#[path]` names."""
    return linker.unit(_joined(posixpath.dirname(parent.path), path))


def parent_file(linker: Linker, child: Unit) -> Unit | None:
    """The one that declares it, or else the likeliest, since a macro may hold the `mod`."""
    folder, name = posixpath.split(child.path.removesuffix(".rs").removesuffix("/mod"))
    paths = [f"{folder}.rs", *(_joined(folder, each) for each in ("mod.rs", "lib.rs", "main.rs"))]
    paths += [root for each in _packages(linker) for root in each.roots if posixpath.dirname(root) == folder]
    units = [unit for path in paths if (unit := linker.unit(path)) and unit is not child]
    likeliest = units[0] if units and not _is_root(linker, child.path) else None
    return next((unit for unit in units if _declares_module(linker, unit, name)), likeliest)


def _declares_module(linker: Linker, unit: Unit, name: str) -> bool:
    terms = (unit.links.terms[each.declaration.value] for each in linker.declared_in(unit.module, name))
    return any(term.op == Op.IMPORT for term in terms)
