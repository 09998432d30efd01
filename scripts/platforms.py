"""Where Dossier can be installed. Run by any Python 3, it fails with the reason if that one will not do.

The VS Code extension carries this file and runs it too.
"""

import platform
import sqlite3
import sys
import sysconfig

PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))
# As Python names them. chromadb and onnxruntime have wheels for no other.
_CPUS = {"linux": ("x86_64", "aarch64"), "macos": ("arm64", "x86_64"), "win": ("amd64",)}
# The oldest glibc and macOS that onnxruntime is built for.
OLDEST = {"linux": (2, 28), "macos": (13, 0), "win": (0, 0)}
_SUPPORTED = "Linux with glibc 2.28 or later and macOS 13 or later, on x86-64 or ARM64, and Windows with x86-64 Python"

# Annotations are quoted, since an old Python has to get as far as the message.


def dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))


def why_unsupported(system: str, cpu: str, release: "tuple[int, ...]", python: "tuple[int, ...]") -> "str | None":
    """`release` is that of macOS, or of glibc, and empty for another C library."""
    if cpu not in _CPUS.get(system, ()) or release < OLDEST[system]:
        library = "glibc " + dotted(release) if release else "no glibc"
        about = {"linux": " with " + library, "macos": " " + dotted(release)}.get(system, "")
        return f"Dossier's libraries have no wheels for {system}{about} on {cpu}. They do for {_SUPPORTED}."
    # The last onnxruntime for Intel Macs and macOS 13 is older than Python 3.14.
    newest = (3, 13) if system == "macos" and (cpu == "x86_64" or release < (14, 0)) else PYTHONS[-1]
    if not PYTHONS[0] <= python <= newest:
        wanted = f"Python {dotted(PYTHONS[0])} to {dotted(newest)}"
        return f"Dossier needs {wanted} on this machine: its libraries have no wheels for {dotted(python)}."
    return None


def _this_machine() -> "tuple[str, str, tuple[int, ...]]":
    """It is the Python that counts: one for x86-64 runs on ARM in Windows and macOS, and takes x86-64 wheels."""
    system, _, cpu = sysconfig.get_platform().partition("-")
    release = {"macosx": platform.mac_ver()[0], "linux": platform.libc_ver()[1]}.get(system, "0.0")
    if system == "macosx":
        system, cpu = "macos", platform.machine()
        # A Python that was built for an old macOS is told this, whichever it runs on.
        release = dotted(OLDEST[system]) if release == "10.16" else release
    elif system == "linux" and platform.libc_ver()[0] != "glibc":
        release = ""
    numbers = [int(number) for number in release.split(".") if number.isdigit()]
    return system, cpu if sys.maxsize > 2**32 else "32 bits", tuple([*numbers, 0][:2]) if numbers else ()


def why_not_this_python() -> "str | None":
    problem = why_unsupported(*_this_machine(), sys.version_info[:2])
    if not problem and sqlite3.sqlite_version_info < (3, 35):
        return f"Dossier needs a Python with SQLite 3.35 or later, and this one has {sqlite3.sqlite_version}."
    return problem


if __name__ == "__main__":
    sys.exit(why_not_this_python())
