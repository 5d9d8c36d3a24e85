"""Makes a side import its own revision's code, as it now stands on disk."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import marshal
import os
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


class RevisionError(BaseException):
    """Not an ImportError, which a package might catch in order to fall back on other code."""


class SourceLoader(importlib.machinery.SourceFileLoader):
    """Keeps bytecode by content. Python's own files go by size and second, and so miss a quick edit."""

    cache = Path()

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.get_filename(fullname))
        key = repr((importlib.util.MAGIC_NUMBER, sys.flags.optimize, self.path)).encode() + source
        kept = self.cache / hashlib.blake2b(key, digest_size=16).hexdigest()
        code: CodeType
        with contextlib.suppress(OSError):
            code = marshal.loads(kept.read_bytes())
            return code
        code = compile(source, self.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError):
            whole = kept.with_suffix(f".{os.getpid()}")
            whole.write_bytes(marshal.dumps(code))
            whole.replace(kept)
        return code


class Tree:
    """The side's copy of the project, and a finder that goes before Python's own."""

    def __init__(self, side: dict[str, Any]) -> None:
        self.root = Path(side["root"])
        self._working_root = Path(side["working_root"]) if side["working_root"] else None
        self._origin: str = side["origin"]
        self._is_revision: bool = side["is_revision"]
        self._cache_root = Path(side["cache_root"])
        self._is_prepared: bool = side["is_prepared"]
        tools = [Path(folder).resolve() for folder in (sys.prefix, sys.base_prefix)]
        self._installed = [
            Path(sysconfig.get_path("stdlib")).resolve(),
            Path(__file__).resolve().parent,
            Path(side["library"]).resolve(),
            *(folder for folder in tools if not Path(side["working_root"] or self.root).is_relative_to(folder)),
        ]

    def own(self, path: str) -> str:
        """Where this side has what the working tree has at `path`."""
        if self._working_root is None:
            return path
        real = Path(os.path.realpath(path))
        if (
            not real.is_relative_to(self._working_root)
            or real.is_relative_to(self._cache_root)
            or self.is_installed(real)
        ):
            return path
        return str(self.root / real.relative_to(self._working_root))

    def is_installed(self, real: Path) -> bool:
        in_packages = "site-packages" in real.parts or "dist-packages" in real.parts
        return in_packages or any(real.is_relative_to(folder) for folder in self._installed)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None:
            self._explain_absence(name, path)
            return None
        folders = list(spec.submodule_search_locations or [])
        if (own_folders := [self.own(folder) for folder in folders]) != folders:
            spec.submodule_search_locations = own_folders
        if not spec.has_location or spec.origin is None:
            return spec
        origin = self.own(spec.origin)
        file = Path(os.path.realpath(origin))
        if self._is_revision and path is None and not file.is_relative_to(self.root):
            self._refuse_other_copy(name, spec.origin)
        if origin == spec.origin and (file.suffix != ".py" or self.is_installed(file)):
            return spec
        if not file.exists():
            raise self._lacks(spec.origin)
        loader = SourceLoader(name, origin) if file.suffix == ".py" else None
        return importlib.util.spec_from_file_location(
            name, origin, loader=loader, submodule_search_locations=spec.submodule_search_locations
        )

    def require_own_code(self) -> None:
        """Modules and libraries can also be loaded by their paths, which no finder sees."""
        if not self._is_revision:
            return
        modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is ModuleType]
        mappings = [line.split(maxsplit=5) for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()]
        for file in {*modules, *(fields[-1] for fields in mappings if "x" in fields[1])}:
            if isinstance(file, str) and file.startswith("/") and self.own(file) != file:
                raise RevisionError(
                    f"it loads the working tree's {self._name_of(file)}, so both sides could run the same code; "
                    'reach it from __file__, and let "prepare" build it if git does not track it'
                )

    def _name_of(self, file: str) -> str:
        return str(Path(self.own(file)).relative_to(self.root))

    def _lacks(self, file: str) -> RevisionError:
        return RevisionError(
            f'{self._origin} has no {self._name_of(file)}; let "prepare" build it if git does not track it'
        )

    def _explain_absence(self, name: str, path: Sequence[str] | None) -> None:
        """A package may do without an extension that was built only in the working tree, and so seem slow."""
        if self._working_root is None or self._is_prepared:
            return
        for folder in map(Path, sys.path if path is None else path):
            for suffix in importlib.machinery.EXTENSION_SUFFIXES if folder.is_relative_to(self.root) else ():
                built = self._working_root / folder.relative_to(self.root) / (name.rpartition(".")[2] + suffix)
                if built.exists():
                    raise self._lacks(str(built))

    def _refuse_other_copy(self, name: str, found: str) -> None:
        for folder in (".", "src", "python"):
            if (self.root / folder / name / "__init__.py").exists():
                raise RevisionError(
                    f"import {name} gives the copy in {Path(found).parent.parent.name}, not that of {self._origin}; "
                    f'give the sweep an "include" that leads to the folder "{folder}" of the repository'
                )
