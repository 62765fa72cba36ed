"""The rules of the Prisoner's Dilemma in lanes, with its ten opponents. A move is a mask, set to defect."""

from typing import Literal, NamedTuple, get_args

from engine.gp.instructions import WORLD_ROWS
from engine.gp.language import FIRST_INPUT
from engine.kernels.compiling import inlined
from engine.kernels.lanes import Lanes, Rows, load, minimum, scramble, select, stir, store
from engine.kernels.random import mix
from engine.playing.kernel import POINTS_ROW

Opponent = Literal[
    "cooperator",
    "defector",
    "tit-for-tat",
    "suspicious-tit-for-tat",
    "tit-for-two-tats",
    "two-tits-for-tat",
    "grudger",
    "win-stay-lose-shift",
    "alternator",
    "prober",
]
OPPONENTS: tuple[Opponent, ...] = get_args(Opponent)
COOPERATED, DEFECTED = 1, 2  # As sensed.
SUCKER, PUNISHMENT, REWARD, TEMPTATION = 0, 1, 3, 5
PROBES = 3  # The prober's opening rounds.
NOISE_BASE = 100  # A draw has two digits in it.
MINE_ROW, THEIRS_ROW = FIRST_INPUT, FIRST_INPUT + 1
# The round counts up to PROBES. The masks say that the agent defected before last, ever, and when probed.
OPPONENT_ROW, ROUND_ROW, EARLIER_ROW, PROVOKED_ROW, RESISTED_ROW = range(WORLD_ROWS, WORLD_ROWS + 5)
LOW_ROW, HIGH_ROW, NOISE_KEY_ROWS = range(RESISTED_ROW + 1, RESISTED_ROW + 4)  # Points take two bytes.
END_ROW = NOISE_KEY_ROWS + 4


class DilemmaRules(NamedTuple):
    flips: int  # Moves in NOISE_BASE squared.

    def take(self, rows: Rows, action: Lanes, batch: int, step: int) -> None:
        mine, theirs, played = action != 0, _reply(rows), load(rows, ROUND_ROW)
        if self.flips:
            mine = mine != _is_flipped(rows, 2 * step, self.flips)
            theirs = theirs != _is_flipped(rows, 2 * step + 1, self.flips)
        before = load(rows, LOW_ROW)
        after = before + select(theirs, mine & PUNISHMENT, select(mine, TEMPTATION, REWARD))
        store(rows, LOW_ROW, after)
        store(rows, HIGH_ROW, load(rows, HIGH_ROW) + ((minimum(before, after) != before) & 1))
        store(rows, EARLIER_ROW, load(rows, MINE_ROW) == DEFECTED)
        store(rows, PROVOKED_ROW, load(rows, PROVOKED_ROW) | mine)
        store(rows, RESISTED_ROW, load(rows, RESISTED_ROW) | mine & (played > 0) & (played < PROBES))
        store(rows, ROUND_ROW, minimum(played + 1, PROBES))
        store(rows, MINE_ROW, select(mine, DEFECTED, COOPERATED))
        store(rows, THEIRS_ROW, select(theirs, DEFECTED, COOPERATED))

    def tally(self, rows: Rows) -> None:
        store(rows, POINTS_ROW, load(rows, LOW_ROW))


@inlined
def _reply(rows: Rows) -> Lanes:
    last, earlier, played = load(rows, MINE_ROW) == DEFECTED, load(rows, EARLIER_ROW), load(rows, ROUND_ROW)
    own, is_first, never = load(rows, THEIRS_ROW), played == 0, played & 0
    replies = (
        never,  # cooperator
        ~never,  # defector
        last,  # tit-for-tat
        last | is_first,  # suspicious-tit-for-tat
        last & earlier,  # tit-for-two-tats
        last | earlier,  # two-tits-for-tat
        load(rows, PROVOKED_ROW),  # grudger
        last != (own == DEFECTED),  # win-stay-lose-shift
        own == COOPERATED,  # alternator
        select(played < PROBES, is_first, last | ~load(rows, RESISTED_ROW)),  # prober
    )
    opponent, reply = load(rows, OPPONENT_ROW), never
    for number in range(len(replies)):
        reply = reply | (opponent == number) & replies[number]
    return reply


@inlined
def _is_flipped(rows: Rows, move: int, flips: int) -> Lanes:
    """Noise has keys of its own, so that an agent's dice tell it nothing."""
    first = NOISE_KEY_ROWS
    key = load(rows, first), load(rows, first + 1), load(rows, first + 2), load(rows, first + 3)
    even, odd = stir(key, mix(2 * move))
    high = scramble(even, odd, mix(2 * move), NOISE_BASE)
    even, odd = stir(key, mix(2 * move + 1))
    low = scramble(even, odd, mix(2 * move + 1), NOISE_BASE)
    return (high < flips // NOISE_BASE) | (high == flips // NOISE_BASE) & (low < flips % NOISE_BASE)
