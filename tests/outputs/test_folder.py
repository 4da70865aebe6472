import errno
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from commute.errors import InputError
from commute.outputs import folder as writing
from commute.outputs.folder import FolderInUseError, check_folder, replace_outputs

FIRST = {
    "summary.json": b"first",
    "od.csv": b"first",
    "people.csv": b"first",
    "centres.csv": b"the same in both",
    "maps/ratio.html": b"first",
}
SECOND = {
    "summary.json": b"second",
    "od.csv": b"second",
    "report.html": b"second",
    "centres.csv": b"the same in both",
    "maps/ratio.html": b"second",
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or file modes")


def visible(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".commute" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def leftovers(folder):
    return {path.name for path in (folder / ".commute").iterdir()} - {"lock", "written.json"}


def run_script(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], check=False)


@pytest.fixture
def output(tmp_path):
    replace_outputs(tmp_path / "out", FIRST)
    return tmp_path / "out"


def test_a_rerun_leaves_no_stale_file_and_keeps_the_users_own(output):
    own = {"notes.txt": b"mine", "maps/mine.html": b"mine"}
    for name, content in own.items():
        (output / name).write_bytes(content)
    paths = replace_outputs(output, SECOND)
    assert paths == [output / name for name in SECOND]
    assert visible(output) == SECOND | own
    assert not leftovers(output)


@pytest.mark.parametrize("name", ["report.html", "od.csv"], ids=["foreign", "edited"])
def test_a_file_that_is_not_as_we_wrote_it_is_never_replaced(output, name):
    (output / name).write_bytes(b"mine")
    for attempt in (lambda: check_folder(output), lambda: replace_outputs(output, SECOND)):
        with pytest.raises(FolderInUseError, match=name):
            attempt()
    assert visible(output) == FIRST | {name: b"mine"}
    assert not leftovers(output)


def test_an_edited_file_that_the_rerun_does_not_need_stays(output):
    (output / "people.csv").write_bytes(b"mine")
    check_folder(output)
    replace_outputs(output, SECOND)
    assert visible(output) == SECOND | {"people.csv": b"mine"}
    with pytest.raises(FolderInUseError, match=r"people\.csv"):
        check_folder(output, people=True)


def test_an_earlier_output_stays_while_it_is_the_input(output):
    inputs = [output / "maps" / ".." / "people.csv"]
    with pytest.raises(FolderInUseError, match="is an input"):
        check_folder(output, people=True, inputs=inputs)
    replace_outputs(output, SECOND, inputs)
    assert visible(output) == SECOND | {"people.csv": b"first"}
    replace_outputs(output, SECOND)
    assert visible(output) == SECOND


def test_a_spoilt_record_makes_no_file_ours(output):
    (output / ".commute" / "written.json").write_text("{")
    with pytest.raises(FolderInUseError):
        replace_outputs(output, SECOND)
    assert visible(output) == FIRST


def test_the_record_cannot_reach_outside_the_folder(output):
    record, neighbour = output / ".commute" / "written.json", output.parent / "od.csv"
    neighbour.write_bytes(FIRST["od.csv"])
    digests = json.loads(record.read_text())
    beyond = dict.fromkeys(["../od.csv", str(neighbour)], digests["od.csv"])
    record.write_text(json.dumps(digests | beyond))
    replace_outputs(output, SECOND)
    assert neighbour.exists()


def test_folders_that_we_empty_are_removed(output):
    levels = {f"levels/{name}/od.csv": b"" for name in ("a..b", "grid", "streets")}
    replace_outputs(output, FIRST | levels)
    (output / "levels" / "grid" / "mine.txt").write_bytes(b"mine")
    replace_outputs(output, FIRST)
    assert [path.name for path in (output / "levels").rglob("*")] == ["grid", "mine.txt"]


def test_another_command_replaces_only_its_own_files_and_needs_no_summary(output, monkeypatch):
    replace_outputs(output, {"study.xlsx": b"1", "figures/a.png": b"1"}, command="export")
    second = {"study.xlsx": b"2", "report.docx": b"2"}
    replace_outputs(output, second, command="export")
    assert visible(output) == FIRST | second
    move = writing._move
    monkeypatch.setattr(
        writing, "_move", lambda a, b: 1 / 0 if a.match("new/study.xlsx") else move(a, b)
    )
    with pytest.raises(ZeroDivisionError):
        replace_outputs(output, dict.fromkeys(second, b"3"), command="export")
    assert visible(output) == FIRST | second


def test_checking_makes_nothing(tmp_path):
    check_folder(tmp_path / "a" / "b")
    check_folder(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("blocker", "folder"), [("a", "a"), ("a", "a/b"), ("maps", ".")])
def test_a_file_in_place_of_a_folder_is_refused(tmp_path, blocker, folder):
    (tmp_path / blocker).write_bytes(b"mine")
    with pytest.raises(InputError, match="--output"):
        check_folder(tmp_path / folder)
    with pytest.raises(InputError, match="--output"):
        replace_outputs(tmp_path / folder, FIRST)
    assert visible(tmp_path) == {blocker: b"mine"}


def test_the_current_folder(output, monkeypatch):
    monkeypatch.chdir(output)
    check_folder(Path())
    replace_outputs(Path(), SECOND)
    assert visible(Path()) == SECOND


@posix_only
def test_a_link_to_the_folder_stays_a_link(output):
    link = output.with_name("link")
    link.symlink_to(output)
    replace_outputs(link, SECOND)
    assert link.is_symlink()
    assert visible(output) == SECOND


def test_people_are_for_their_owner_alone(tmp_path, is_private):
    before = os.umask(0o022)
    try:
        replace_outputs(tmp_path, FIRST)
    finally:
        os.umask(before)
    assert [is_private(tmp_path / name) for name in ("people.csv", "od.csv")] == [True, False]


@pytest.mark.skipif(os.name != "nt", reason="needs drives")
def test_a_missing_drive_is_named():
    drive = next(f"{letter}:/" for letter in "QRSTUV" if not Path(f"{letter}:/").exists())
    with pytest.raises(InputError, match="drive does not exist"):
        check_folder(Path(drive, "output"))


def test_a_folder_that_cannot_be_written_is_tried_once(tmp_path, monkeypatch):
    """On Windows, `tempfile` would take this error for a clash of names, and try again."""
    tries = []

    def denied(path, *_):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "open", denied)
    with pytest.raises(InputError, match="Permission denied"):
        check_folder(tmp_path / "output")
    assert len(tries) == 1


@pytest.mark.parametrize(
    ("step", "error", "raised"),
    [
        ("write_file", OSError(errno.ENOSPC, "No space left on device"), InputError),
        ("_move", PermissionError(errno.EACCES, "The file is open elsewhere"), FolderInUseError),
        ("_move", KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_at_any_step_leaves_the_earlier_output(output, monkeypatch, step, error, raised):
    real = getattr(writing, step)
    for failing in range(len(SECOND) + (1 if step == "write_file" else len(FIRST))):
        calls = itertools.count()

        def flaky(*args, calls=calls, failing=failing, **kwargs):
            if next(calls) == failing:
                raise error
            real(*args, **kwargs)

        monkeypatch.setattr(writing, step, flaky)
        with pytest.raises(raised):
            replace_outputs(output, SECOND)
        assert visible(output) == FIRST
        assert not leftovers(output)


def test_ctrl_c_while_tidying_leaves_no_hidden_copy_of_the_earlier_run(output, monkeypatch):
    real = writing.shutil.rmtree

    def interrupted_once(path):
        if path.name == "old" and path.exists():
            monkeypatch.undo()
            raise KeyboardInterrupt
        real(path)

    monkeypatch.setattr(writing.shutil, "rmtree", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        replace_outputs(output, SECOND)
    assert visible(output) == SECOND
    assert not leftovers(output)


@posix_only
def test_a_write_that_the_system_refuses(output):
    script = """if True:
        import pathlib, resource, sys
        from commute.outputs.folder import InputError, replace_outputs
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            replace_outputs(pathlib.Path(sys.argv[1]), {"summary.json": bytes(5000)})
        except InputError:
            sys.exit(2)
    """
    assert run_script(script, output).returncode == 2
    assert visible(output) == FIRST
    assert not leftovers(output)


# Forks one writer for each folder, which kills itself before its n-th change to the disk.
KILLED = f"""if True:
    import os, pathlib, signal, sys
    from commute.outputs.folder import replace_outputs
    for n, folder in enumerate(map(pathlib.Path, sys.argv[2:])):
        if not os.fork():
            steps = iter(range(1000))
            def watch(event, args):
                changes = event in ("os.rename", "os.remove", "os.rmdir") or (
                    event == "open" and "w" in str(args[1]) and "new" in str(args[0]))
                if changes and next(steps) == n:
                    os.kill(os.getpid(), signal.SIGKILL)
            sys.addaudithook(watch)
            replace_outputs(folder, {SECOND!r}, [folder / sys.argv[1]])
            os._exit(0)
        os.wait()
"""


@posix_only
@pytest.mark.parametrize("source", ["elsewhere.csv", "people.csv"])
def test_a_kill_at_any_step_never_mixes_two_runs(tmp_path, source):
    second = SECOND | {name: FIRST[name] for name in FIRST.keys() & {source}}
    folders = [tmp_path / str(n) for n in range(32)]
    for folder in folders:
        replace_outputs(folder, FIRST)
    assert run_script(KILLED, source, *folders).returncode == 0
    assert visible(folders[0]) == FIRST
    assert visible(folders[-1]) == second
    assert any("summary.json" not in visible(folder) for folder in folders)
    for folder in folders:
        left = visible(folder)
        assert left.items() <= FIRST.items() or left.items() <= second.items()
        assert left in (FIRST, second) or "summary.json" not in left
        check_folder(folder)
        assert visible(folder) == (second if left == second else FIRST)
        assert not leftovers(folder)


@posix_only
def test_a_kill_while_undoing_loses_nothing(tmp_path):
    folders = [tmp_path / str(n) for n in range(32)]
    for folder in folders:
        replace_outputs(folder, FIRST)
    run_script(KILLED, "elsewhere.csv", *folders)
    run_script(KILLED, "elsewhere.csv", *folders[::-1])
    for folder in folders:
        check_folder(folder)
        assert visible(folder) in (FIRST, SECOND)


def test_two_runs_at_once_take_turns(tmp_path):
    script = """if True:
        import pathlib, sys
        from commute.outputs.folder import replace_outputs
        folder, run = pathlib.Path(sys.argv[1]), sys.argv[2]
        print(flush=True)
        input()
        for _ in range(30):
            replace_outputs(folder, dict.fromkeys(["summary.json", "od.csv", run], run.encode()))
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    runs = [subprocess.Popen([sys.executable, "-c", script, tmp_path, n], **pipes) for n in "ab"]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.write(b"\n")
    for run in runs:
        run.communicate()
        assert run.returncode == 0
    files = visible(tmp_path)
    assert len(files) == 3
    assert len(set(files.values())) == 1
