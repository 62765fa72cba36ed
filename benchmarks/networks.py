"""Training the three networks here and in PyTorch: the same weights, trials and updates, on one core.

PyTorch is optional: `pip install torch`.
"""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

from engine.learners.elman import Elman, ElmanSettings
from engine.learners.gru import Gru, GruSettings
from engine.learners.lstm import FIRST_ACTIVATION, Lstm, LstmSettings
from engine.learners.network import MIN_OUTPUTS, NetworkLearner, Sequences, Weights, encode, mask
from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.regimes import Task, make_task

if find_spec("torch"):
    import torch

EPOCHS = 20  # For PyTorch, which then has to agree with our weights after as many.
Epoch = Callable[[], None]


def _parameters(weights: Weights, units: Any, back: Any, read: Any) -> list[Any]:
    """Our weights without their padding."""
    units, back, read = (np.flatnonzero(real) for real in (units, back, read))
    arrays = (
        weights.from_input[:, units],
        weights.recurrent[back][:, units],
        weights.to_output[:, read],
        weights.output_bias[: len(weights.to_output)],
    )
    return [torch.tensor(np.ascontiguousarray(array), requires_grad=True) for array in arrays]


def _trials(sequences: Sequences) -> list[tuple[Any, Any]]:
    lengths = np.diff(sequences.starts).tolist()
    targets = torch.eye(MIN_OUTPUTS)[sequences.doors]
    return list(zip(torch.tensor(sequences.inputs).split(lengths), targets.split(lengths), strict=True))


def _descend(loss: Any, parameters: list[Any], rate: float) -> None:
    """Plain SGD, without the overhead of an optimiser object."""
    slopes = torch.autograd.grad(loss, parameters)
    with torch.no_grad():
        torch._foreach_add_(parameters, slopes, alpha=-rate)


def elman(given: ElmanSettings, weights: Weights, sequences: Sequences) -> tuple[Epoch, Any]:
    parameters = _parameters(weights, *[mask(given.hidden)] * 3)
    from_input, recurrent, to_output, bias = parameters
    trials = _trials(sequences)

    def epoch() -> None:
        for inputs, targets in trials:
            hidden = torch.zeros(given.hidden)
            for row, target in zip(inputs, targets, strict=True):
                hidden = torch.sigmoid(row @ from_input + hidden.detach() @ recurrent)
                outputs = torch.sigmoid(torch.addmv(bias, to_output, hidden))
                _descend(
                    torch.nn.functional.mse_loss(outputs, target, reduction="sum"), parameters, given.rate / 2
                )

    return epoch, bias


def lstm(given: LstmSettings, weights: Weights, sequences: Sequences) -> tuple[Epoch, Any]:
    sizes = [given.blocks] * 3 + [given.hidden]
    parameters = _parameters(weights, mask(*sizes), mask(*sizes), mask(*sizes[2:]))
    from_input, recurrent, to_output, bias = parameters
    trials = _trials(sequences)

    def epoch() -> None:
        for inputs, targets in trials:
            units, state, history = torch.full((sum(sizes),), FIRST_ACTIVATION), torch.zeros(given.blocks), []
            for direct in inputs @ from_input:
                input_gate, output_gate, cell, hidden = torch.sigmoid(
                    direct + units.detach() @ recurrent
                ).split(sizes)
                state = state + input_gate * (4 * cell - 2)
                units = torch.cat([input_gate, output_gate, output_gate * torch.tanh(state / 2), hidden])
                history.append(units)
            outputs = torch.sigmoid(
                torch.addmm(bias, torch.stack(history)[:, 2 * given.blocks :], to_output.T)
            )
            _descend(
                torch.nn.functional.mse_loss(outputs, targets, reduction="sum"), parameters, given.rate / 2
            )

    return epoch, bias


def gru(given: GruSettings, weights: Weights, sequences: Sequences) -> tuple[Epoch, Any]:
    """PyTorch's own GRU, on all the trials as one batch. Our inputs carry the biases."""
    real = mask(given.hidden)
    from_input, recurrent, to_output, bias = _parameters(weights, np.tile(real, 3), real, real)
    layer = torch.nn.GRU(len(from_input), given.hidden, bias=False)
    layer.load_state_dict({"weight_ih_l0": from_input.T, "weight_hh_l0": recurrent.T})
    adam = torch.optim.Adam([*layer.parameters(), to_output, bias], given.rate, fused=True)
    trials, pad = _trials(sequences), torch.nn.utils.rnn.pad_sequence
    inputs = pad([inputs for inputs, _ in trials])
    doors = pad([targets.argmax(1) for _, targets in trials], padding_value=-1).flatten()

    def epoch() -> None:
        adam.zero_grad()
        sums = torch.addmm(bias, layer(inputs)[0].flatten(0, 1), to_output.T)
        torch.nn.functional.cross_entropy(sums, doors, ignore_index=-1).backward()
        adam.step()

    return epoch, bias


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _compare(learner: NetworkLearner[Any], twin: Callable[..., tuple[Epoch, Any]], task: Task) -> str:
    sequences = encode(task, task.training)
    weights = learner.initial_weights(sequences.inputs.shape[1], MIN_OUTPUTS, np.random.default_rng(0))
    epoch, bias = twin(learner.settings, weights, sequences)
    theirs = float(np.median([_seconds(epoch) for _ in range(EPOCHS)]))
    brief = type(learner)(learner.settings.model_copy(update={"epochs": EPOCHS}))
    gap = abs(brief.train(task, 0).state["output_bias"][:MIN_OUTPUTS] - bias.detach().numpy()).max()
    if gap > 1e-3:
        raise SystemExit(
            f"{learner.label}: PyTorch's output biases differ by {gap}, so the work is not the same."
        )
    ours = (
        float(np.median([_seconds(lambda: learner.train(task, 0)) for _ in range(5)]))
        / learner.settings.epochs
    )
    return f"{learner.label:<6}{1e6 * ours:>10.1f}{1e6 * theirs:>12.0f}{theirs / ours:>8.0f}x{gap:>10.0e}"


def main() -> None:
    if not find_spec("torch"):
        print("Skipped: PyTorch is not installed (pip install torch).")
        return
    torch.set_num_threads(1)
    pairs: list[tuple[NetworkLearner[Any], Any]] = [
        (Elman(ElmanSettings(shuffle=False)), elman),
        (Lstm(LstmSettings(tolerance=0)), lstm),
        (Gru(GruSettings()), gru),
    ]
    for rooms, doors in (5, 3), (10, 5), (15, 5):
        discovery = Discovery(DiscoverySettings(), rooms, doors, seed=1)
        kept = list(discovery.best({number: discovery.candidate(number).score for number in range(1000)}))
        task = make_task(discovery.candidate(kept[len(kept) // 2]).maze(), "context")
        print(f"The median context maze, {rooms} rooms, {doors} doors: {task.workload.steps} steps an epoch")
        print(f"{'':<6}{'Ours, µs':>10}{'PyTorch, µs':>12}{'Ratio':>9}{'Gap':>10}")
        for learner, twin in pairs:
            print(_compare(learner, twin, task))
