from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.generator import generate, link_attempts
from engine.metamaze.maze import MAX_DOORS, MAX_ROOMS
from engine.metamaze.teacher import teach
from tests.engine.metamaze.examples import figure_one

sizes = st.tuples(st.integers(2, 20), st.integers(1, 6)) | st.just((MAX_ROOMS, MAX_DOORS))
seeds = st.integers(0, 2**48)


@st.composite
def lessons(draw):
    (rooms, doors), seed, thorough = draw(sizes), draw(seeds), draw(st.booleans())
    metamaze = generate(rooms, doors, link_attempts(rooms), seed)
    return teach(metamaze, [metamaze.instance(seed + each) for each in range(10)], thorough), thorough


@pytest.mark.parametrize("thorough", [False, True])
def test_the_teacher_probes_a_room_comes_back_and_takes_another_way(thorough):
    a, b, c = teach(*figure_one(), thorough).walks.values()
    assert c == ((0, 3, 2), (1, 2))
    assert a == ((0, 3, 3, 0, 1, 2), (1, 2, 0, 0, 1))
    assert b == ((0, 3, 3, 0, 1, 1, 2), (1, 2, 0, 0, 1, 2))


def test_without_the_trap_there_is_nothing_to_probe():
    metamaze, (a, _, _) = figure_one()
    assert list(teach(metamaze, [a]).walks.values()) == [((0, 1, 2), (0, 1))]


@settings(max_examples=200)
@given(lessons())
def test_kept_walks_are_legal_distinct_and_follow_one_policy(drawn):
    lesson, thorough = drawn
    metamaze, policy = lesson.metamaze, {}
    for instance, walk in lesson.walks.items():
        assert instance == metamaze.instance(instance.seed)
        leads_to = {
            (room, door): to if is_open else room
            for (room, door, to, _), is_open in zip(metamaze.passages, instance.open, strict=True)
        }
        history = (0,)
        for door in walk.doors:
            assert history[-1] != metamaze.goal
            assert policy.setdefault(history, door) == door
            history += (leads_to[history[-1], door],)
        assert history == walk.rooms
        assert history[-1] == metamaze.goal
    assert len(set(lesson.walks.values())) == len(lesson.walks)
    assert teach(metamaze, list(lesson.walks), thorough) == lesson
    if lesson.walks:
        assert lesson.score == pytest.approx(1000 * len(lesson.walks) + lesson.maze().mean_length)


@given(sizes, seeds)
def test_links_go_both_ways_between_different_rooms(size, seed):
    passages = generate(*size, link_attempts(size[0]), seed).passages
    assert sorted((each.room, each.to) for each in passages) == sorted(
        (each.to, each.room) for each in passages
    )
    assert len({each[:2] for each in passages}) == len(passages)
    assert all(each.room != each.to and each.door < size[1] for each in passages)


def test_links_are_added_until_no_two_rooms_have_a_door_to_spare():
    assert len(generate(10, 5, 20, seed=1).passages) == 40
    doors_used = Counter(passage.room for passage in generate(10, 3, 20, seed=1).passages)
    assert sum(doors_used[room] < 3 for room in range(10)) <= 1


def test_doors_open_as_often_as_their_probability_says():
    metamaze = generate(5, 3, 5, seed=1)
    draws = [metamaze.instance(seed).open for seed in range(3000)]
    shares = [fmean(column) for column in zip(*draws, strict=True)]
    assert shares == pytest.approx([passage.probability for passage in metamaze.passages], abs=0.04)


def test_discovery_keeps_the_best_solvable_candidates_earliest_first():
    discovery = Discovery(DiscoverySettings(mazes=3), 5, 3, seed=0)
    assert list(discovery.best({0: 0, 1: 1003, 2: 2004, 3: 1003, 4: 1002})) == [2, 1, 3]
    assert list(discovery.best({0: 0, 1: 1003})) == [1]
