import pytest

from tests.classes import TERMS, enrol, final_results, hand_in_together
from tests.processes import Lab, lab_command
from tests.services import postgresql


@pytest.mark.slow
def test_hand_ins_and_their_hidden_episodes_move_with_a_backup(tmp_path):
    text, backup = "(main (IF-T-E (LESS Random 4) 7 0))", tmp_path / "lab.backup"
    with Lab(tmp_path / "old", workers=1) as lab:
        assignment = lab.post("/assignments/new/", **TERMS)
        hand_in_together(enrol(lab, 1), assignment, [text])
        before = final_results(lab, assignment)["student0"]
        assert lab_command("backup", backup, MNEMOLAB_HOME=str(lab.home)).returncode == 0
    with postgresql() as database:
        env = {"DATABASE_URL": database.url}
        assert lab_command("restore", backup, MNEMOLAB_HOME=str(tmp_path / "new"), **env).returncode == 0
        with Lab(tmp_path / "new", workers=1, **env) as lab:
            hand_in_together([lab], assignment, [text])
            after = final_results(lab, assignment)
            assert (
                lab.get(after["student0"]["link"].removeprefix(lab.url) + "?part=file").decode()
                == text + "\n"
            )
    assert after["student0"] | {"link": ""} == before | {"link": ""}
    assert after["owner"]["score"] == before["score"]
