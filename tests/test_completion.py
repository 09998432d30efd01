"""The scripts of `dossier completion`, each in its real shell."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from editors.programs import CHECKOUT, require

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

# What is typed after `dossier`, and the word that Tab makes of its last.
COMPLETIONS = {
    "trac": "trace-path",
    "callers --dep": "--depth",
    "projects pr": "prune",
    "risk-overlay ca": "cart.py",
    "search --mode sem": "semantic",
    "search --preset bugH": "bugHunt",
    "search --filters panic": "panicZone",
    "search --paths ca": "cart.py",
    "risk-map --html ca": "cart.py",
}
ZSHRC = """
    fpath=($ZDOTDIR $fpath); autoload -U compinit; compinit -u -D
    record() { print -r -- ${${(z)BUFFER}[-1]} >> $ZDOTDIR/words; BUFFER= }
    zle -N record; bindkey -e; bindkey '^T' record; PS1='ready> '
"""


def printed(command, folder, **more):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **more)
    return [line.partition("\t")[0] for line in done.stdout.splitlines()]


def in_bash(program, script, folder, home):
    calls = (
        f'(COMP_WORDS=(dossier {line}); COMP_CWORD={len(line.split())}; _shtab_dossier; echo "${{COMPREPLY[@]}}")'
        for line in COMPLETIONS
    )
    return printed([program], folder, input="\n".join([script, *calls]))


def in_fish(program, script, folder, home):
    calls = (f"complete -C 'dossier {line}'" for line in COMPLETIONS)
    alone = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return printed([program, "--no-config"], folder, input="\n".join([script, *calls]), env=alone)


def in_zsh(program, script, folder, home):
    """It completes only in a terminal, so the lines are typed into one."""
    import pty

    (home / "_dossier").write_text(script)
    (home / ".zshrc").write_text(ZSHRC)
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"ZDOTDIR": str(home), "TERM": "xterm"}
    with subprocess.Popen([program, "-d", "-i"], cwd=folder, env=environment, start_new_session=True, **streams):
        os.close(theirs)
        seen = b""
        while b"ready>" not in seen:
            seen += os.read(ours, 4096)
        os.write(ours, "".join([*(f"dossier {line}\t\x14" for line in COMPLETIONS), "exit\n"]).encode())
        # Linux reports the end of a terminal as an error.
        with suppress(OSError):
            while os.read(ours, 4096):
                pass
    os.close(ours)
    return (home / "words").read_text().split()


@pytest.mark.parametrize(("shell", "complete"), [("bash", in_bash), ("zsh", in_zsh), ("fish", in_fish)])
def test_a_shell_completes_commands_flags_values_and_paths(project, tmp_path, shell, complete):
    program = require(shutil.which(shell, path=CHECKOUT / ".tools" / shell / "bin") or shutil.which(shell), shell)
    script = project.write({"cart.py": ""}).run("completion", shell).stdout
    assert complete(program, script, project.root, tmp_path) == list(COMPLETIONS.values())
