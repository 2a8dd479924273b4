"""The `ttnn` command that the wheel installs."""

import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

from programs import LAYER, endless

import ttnn_emu

TTNN = Path(sysconfig.get_path("scripts")) / "ttnn"


def ttnn(*arguments, text=""):
    return subprocess.run([TTNN, *arguments], input=text, capture_output=True, text=True, check=False)


def test_it_agrees_with_the_package():
    assert ttnn("--version").stdout == f"ttnn {ttnn_emu.__version__}\n"
    assert ttnn("opt", "-", "--cse", text=LAYER).stdout.strip() == str(ttnn_emu.parse(LAYER)).strip()
    report = json.loads(ttnn("run", "-", "--dry-run", "--json", text=LAYER).stdout)
    assert report["memories"] == ttnn_emu.parse(LAYER).dry_run().data["memories"]


def test_its_exit_status():
    assert [ttnn(*arguments).returncode for arguments in [["ops"], ["run", "nowhere.mlir"], ["run"]]] == [0, 1, 2]


def test_ctrl_c_ends_it(tmp_path):
    # The note about the prose around the program tells that the command has started.
    (tmp_path / "endless.txt").write_text(f"It never ends:\n```\n{endless()}\n```\n")
    with subprocess.Popen([TTNN, "run", tmp_path / "endless.txt"], stderr=subprocess.PIPE) as command:
        try:
            assert b"note" in command.stderr.readline()
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == -signal.SIGINT
        finally:
            command.kill()


def test_only_numpy_is_imported():
    code = (
        "import sys, ttnn_emu; ttnn_emu.parse(sys.argv[1]).run(); assert not {'torch', 'ml_dtypes'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, LAYER], check=True)
