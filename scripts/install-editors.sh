#!/bin/sh
# Installs what the tests drive, on Debian: Neovim, code-server, zsh and fish into .tools/, and Chromium and strace
# for the system. What is there already is left alone.
set -eu
cd "$(dirname "$0")/.."

from_conda_forge() {
    [ -e ".tools/$1/bin/$1" ] && return
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "$0: $1 comes from conda-forge, which needs micromamba, mamba or conda on the PATH" >&2
        exit 1
    }
    "$conda" create --yes --quiet --prefix "$PWD/.tools/$1" --override-channels --channel conda-forge "$1=$2"
}

from_conda_forge nvim 0.12
from_conda_forge code-server 4.114
from_conda_forge zsh 5.9
from_conda_forge fish 4.6

if ! command -v chromium >/dev/null || ! command -v strace >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        chromium fonts-dejavu-core strace
fi
