"""The man page and the completions, in the programs that read them."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import run
from installed import call, not_sanitized, only

pytestmark = not_sanitized


def flags_in_help():
    """A switch that is on by default counts as its --no- form."""
    listed = re.findall(r"^  --(\[no-\])?([\w-]+)", run("--help").stdout, re.MULTILINE)
    assert len(listed) > 50
    return {f"--no-{name}" if on else f"--{name}" for on, name in listed}


def test_the_man_page_has_every_flag(prefix):
    page = only(prefix, "**/voxmarch.1")
    text = call("groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", page)
    assert "warning" not in text
    listed = set(re.findall(r"--[\w-]+", text.replace("[no-]", "no-")))
    assert flags_in_help() <= listed and "ct-bone" in text


def offered_by_bash(prefix, line):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _voxmarch voxmarch "${@: -1}"; printf '%s\\n' "${COMPREPLY[@]}" """
    words = line.replace("=", " = ").split(" ")
    return call("bash", "-c", script, only(prefix, "**/completions/voxmarch"), *words).split()


def offered_by_fish(prefix, line):
    script = f"source {only(prefix, '**/voxmarch.fish')}; complete -C '{line}'"
    rows = call("fish", "--no-config", "-c", script, HOME=prefix.parent).splitlines()
    return [row.split("\t")[0].split("=")[-1] for row in rows]


# zsh completes only at a terminal. This key completes, and prints the matches instead.
ZSHRC = """fpath=({} $fpath); autoload compinit; compinit -u -D
compadd() {{
    [[ ${{@[1,(i)(-|--)]}} == *-[OAD]\\ * ]] && {{ builtin compadd "$@"; return }}
    local -a found; builtin compadd -O found "$@"; offered+=($found); builtin compadd "$@"
}}
tell() {{ offered=(); zle complete-word; print -r -- "<<$offered>>" }}
zle -N tell; bindkey '^I' tell; unsetopt auto_list; PS1='ready> '
"""


def read_until(terminal, pattern):
    text = ""
    while not (match := re.search(pattern, text, re.DOTALL)):
        assert select.select([terminal], [], [], 120)[0], text
        text += os.read(terminal, 65536).decode()
    return match


def offered_by_zsh(prefix, line):
    if not shutil.which("zsh"):
        pytest.skip("zsh is not installed")
    Path(".zshrc").write_text(ZSHRC.format(only(prefix, "**/_voxmarch").parent))
    terminal, end = pty.openpty()
    variables = {"PATH": os.environ["PATH"], "ZDOTDIR": os.getcwd(), "TERM": "vt100"}
    shell = subprocess.Popen(
        ["zsh", "-di"], stdin=end, stdout=end, stderr=end, env=variables, start_new_session=True
    )
    try:
        read_until(terminal, "ready> ")
        os.write(terminal, f"{line}\t".encode())
        return read_until(terminal, "<<(.*)>>")[1].split()
    finally:
        shell.kill()
        shell.wait()
        os.close(terminal)
        os.close(end)


@pytest.mark.parametrize("offered", [offered_by_bash, offered_by_fish, offered_by_zsh])
def test_completion(offered, prefix):
    Path("scan.nrrd").touch()
    assert set(offered(prefix, "voxmarch demo --")) == flags_in_help()
    for line, expected in {
        "voxmarch conv": {"convert"},
        "voxmarch info sc": {"scan.nrrd"},
        "voxmarch demo --mode mi": {"mip", "minip"},
        "voxmarch demo --shade=s": {"soft"},
        "voxmarch demo --tf ct-b": {"ct-bone"},
        "voxmarch demo --tf scan": {"scan.nrrd"},
        "voxmarch demo --zoom sc": set(),
    }.items():
        assert set(offered(prefix, line)) == expected, line
