import csv
import itertools
from functools import cache

import numpy as np
import pytest

from engine.agents.files import read_agent
from engine.errors import InputError
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.worlds.dilemma import Dilemma
from engine.worlds.opponents import OPPONENTS
from engine.worlds.registry import make_world

PAYOFFS = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
TIT_FOR_TAT = "(main (EQ Theirs 2))"


def reply(opponent, moves, own):
    """The obvious oracle: from the agent's moves so far, and the opponent's own."""
    copied = moves[-1:] or "C"
    return {
        "cooperator": "C",
        "defector": "D",
        "tit-for-tat": copied,
        "suspicious-tit-for-tat": moves[-1:] or "D",
        "tit-for-two-tats": "D" if moves.endswith("DD") else "C",
        "two-tits-for-tat": "D" if "D" in moves[-2:] else "C",
        "grudger": "D" if "D" in moves else "C",
        "win-stay-lose-shift": "C" if moves[-1:] == own[-1:] else "D",
        "alternator": "D" if own.endswith("C") else "C",
        "prober": "DCC"[len(moves)] if len(moves) < 3 else "D" if moves[1:3] == "CC" else copied,
    }[opponent]


def played(matches, actions):
    """For each match: the moves of both, as they were made, and the score."""
    seen, score = [], 0
    for each in np.transpose(actions):
        score += matches.step(each.astype(np.uint8))[0]
        seen.append(matches.seen())
    letters = np.array(list("-CD"))[np.transpose(seen, (2, 1, 0))]
    return *(["".join(each) for each in side] for side in letters), score


def test_the_opponents_reproduce_the_axelrod_librarys_matches(check_data):
    with (check_data / "dilemma" / "matches.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["opponent"] for row in rows} == set(OPPONENTS)
    for row in rows:
        world = Dilemma(opponents=[row["opponent"]], rounds=len(row["moves"]))
        _, (replies,), (score,) = played(world.begin(1, 0), [[move == "D" for move in row["moves"]]])
        assert replies == row["replies"]
        assert score * world.rounds == pytest.approx(int(row["points"]))


@pytest.mark.parametrize("rounds", [1, 12, 200])
def test_any_moves_meet_the_oracles_replies_and_payoffs(rounds):
    chance, matches = np.random.default_rng(rounds), Dilemma(rounds=rounds).begin(100, rounds)
    opponents = matches.facts()["opponent"]
    actions = chance.random((100, rounds)) < chance.random((100, 1))
    for opponent, moves, replies, score in zip(opponents, *played(matches, actions), strict=True):
        assert replies == "".join(
            reply(OPPONENTS[opponent], moves[:at], replies[:at]) for at in range(rounds)
        )
        assert score == pytest.approx(np.mean([PAYOFFS[a + b] for a, b in zip(moves, replies, strict=True)]))
    assert matches.facts()["provoked"].tolist() == actions.any(axis=1).tolist()


@pytest.mark.parametrize("noise", [0.005, 0.125, 1])
def test_noise_flips_each_players_moves_apart_and_opponents_answer_what_was_made(noise):
    matches = Dilemma(noise=noise).begin(1000, 1)
    opponents, flips = matches.facts()["opponent"], []
    for opponent, moves, replies, _ in zip(opponents, *played(matches, np.zeros((1000, 50))), strict=True):
        meant = (reply(OPPONENTS[opponent], moves[:at], replies[:at]) for at in range(50))
        flips += [(move == "D", made != due) for move, made, due in zip(moves, replies, meant, strict=True)]
    mine, theirs = np.transpose(flips)
    pairs = mine & theirs, mine[1:] & mine[:-1], mine[50:] & mine[:-50]
    for flags, chance in [(mine, noise), (theirs, noise), *((each, noise**2) for each in pairs)]:
        assert flags.mean() == pytest.approx(chance, abs=4 * (chance * (1 - chance) / len(flags)) ** 0.5)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_lanes_equal_stepping_when_points_pass_255(noise):
    world = Dilemma(rounds=1000, noise=noise)
    agent, starts = read_agent("(main (EQ Mine Theirs))", world), world.sample(70, 1)
    scores = score_starts(agent, starts)
    assert scores == pytest.approx(rollout(agent, starts).scores, abs=1e-9)
    assert scores.max() * world.rounds > 2000


def test_opponents_are_drawn_in_equal_shares_and_a_lone_one_at_random():
    world = make_world("dilemma", opponents="Prober, defector grudger,prober")
    assert world.opponents == ("defector", "grudger", "prober")
    assert np.bincount(world.begin(60, 1).facts()["opponent"]).tolist() == [0, 20, 0, 0, 0, 0, 20, 0, 0, 20]
    assert {world.begin(1, seed).facts()["opponent"][0] for seed in range(30)} == {1, 6, 9}
    with pytest.raises(InputError, match="by one of defector, grudger, prober"):
        world.named_start("cooperator")


def best_by_search(opponents, rounds):
    @cache
    def best(possible, moves, replies):
        if len(moves) == rounds or not possible:
            return 0
        groups = {r: tuple(each for each in possible if reply(each, moves, replies) == r) for r in "CD"}
        return max(
            sum(
                len(own) * PAYOFFS[move + r] + best(own, moves + move, replies + r)
                for r, own in groups.items()
            )
            for move in "CD"
        )

    return best(tuple(opponents), "", "") / (len(opponents) * rounds)


def test_the_best_score_is_that_of_a_search_through_every_history():
    for opponents in [OPPONENTS, *itertools.islice(itertools.combinations(OPPONENTS, 3), 0, None, 30)]:
        assert Dilemma(opponents=opponents, rounds=7).best_score == best_by_search(opponents, 7)
    assert Dilemma(opponents=["grudger"]).best_score == (49 * 3 + 5) / 50
    assert Dilemma(noise=0.01).best_score is None


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_yardsticks_are_the_true_scores_of_their_programs(noise):
    world = Dilemma(noise=noise)
    scores = [true_score(read_agent(text, world)) for text in (TIT_FOR_TAT, "(main 0)", "(main 1)")]
    assert list(world.yardsticks.values()) == pytest.approx([each.mean for each in scores])
    assert [each.exact for each in scores] == [not noise] * 3
    assert not true_score(read_agent("(main Random)", world)).exact
