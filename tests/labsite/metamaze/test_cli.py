from tests.engine.metamaze.examples import ORIGINAL
from tests.processes import lab_command


def run(tmp_path, text):
    (mazes := tmp_path / "mazes.out").write_text(text)
    return lab_command(
        "run",
        "--preset",
        "portegys",
        "--set",
        "learners=gru",
        "--mazes",
        mazes,
        "--jobs",
        1,
        "--out",
        tmp_path,
    )


def test_the_command_runs_imported_mazes(tmp_path):
    assert run(tmp_path, ORIGINAL).returncode == 0
    assert (tmp_path / "sizes.csv").read_text().splitlines()[1] == "2,4,1,2.0,3.0,,,,"


def test_the_command_refuses_a_truncated_file_with_its_line(tmp_path):
    answer = run(tmp_path, ORIGINAL[:-7])
    assert (answer.returncode, "mazes.out: line 21: the file ends here" in answer.stderr) == (2, True)
