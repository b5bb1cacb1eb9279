"""Training the adapters of an encoder of BERT's layout on a CPU, without padding.

Its fixed weights need no gradient, and are rounded once. So both passes take their products from
the 8-bit kernels. To torch, the whole stack of layers is a single function.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from ...model.encoders import has_bert_layout
from ...networks.transformer import TransformerEncoder
from ..kernels.instructions import best_instructions
from ..kernels.quantise import aligned_empty, pad, round_up
from .gradients import AddNorm, Attention, activate, multiply
from .linear import Rounded, suits_kernels
from .products import Linear

Backward = Callable[[np.ndarray, np.ndarray], None]


def _array(weight: Tensor) -> np.ndarray:
    return weight.detach().numpy()


class _Pass:
    """What a forward pass leaves for its backward one.

    The next pass reuses its arrays, as new memory from the system is slow to touch.
    """

    def __init__(self) -> None:
        self.instructions = best_instructions()
        self.lengths = np.zeros(0, dtype=np.int64)
        self.gradients: dict[Tensor, np.ndarray] = {}
        self._arrays: dict[Hashable, np.ndarray] = {}

    def array(self, name: Hashable, width: int) -> np.ndarray:
        """float32 [pieces, width]"""
        pieces, key = int(self.lengths.sum()), (name, width)
        if len(self._arrays.get(key, ())) < pieces:
            self._arrays[key] = aligned_empty((round_up(pieces, 256), width), np.float32)
        return self._arrays[key][:pieces]

    def multiply(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        out = aligned_empty((len(left), right.shape[1]), np.float32)
        return multiply(left, right, out, self.instructions)


class _Product:
    """Adapted layers of one shape that read the same inputs, with their outputs side by side."""

    def __init__(self, *layers: Any) -> None:
        self.layers = layers
        self.width = sum(len(layer.weight) for layer in layers)
        self._rounded: tuple[Linear, Linear] | None = None

    def _round(self, inputs: np.ndarray, instructions: str) -> tuple[Linear, Linear]:
        """The fixed product, centred on the first batch, and that of the gradients."""
        weight = np.concatenate([_array(layer.weight) for layer in self.layers])
        bias = np.concatenate([_array(layer.bias) for layer in self.layers])
        transposed = Rounded.of(weight.T).linear(None, instructions)
        return Rounded.of(weight, inputs).linear(bias, instructions), transposed

    def __call__(self, inputs: np.ndarray, run: _Pass) -> tuple[np.ndarray, Backward]:
        """The outputs, and a function that writes the inputs' gradient, given theirs."""
        fixed, transposed = self._rounded = self._rounded or self._round(inputs, run.instructions)
        count, rank = len(self.layers), len(self.layers[0].down)
        padded = round_up(rank)
        ups = [pad(_array(one.up), len(one.up), padded) for one in self.layers]
        down = np.vstack([pad(_array(one.down), padded, inputs.shape[1]) for one in self.layers])
        narrows = np.hsplit(run.multiply(inputs, down.T.copy()), count)
        outputs = fixed(inputs, run.array(self, self.width))
        for narrow, up, out in zip(narrows, ups, np.hsplit(outputs, count), strict=True):
            multiply(narrow, up.T.copy(), out, run.instructions, adds=True)

        def backward(d_outputs: np.ndarray, d_inputs: np.ndarray) -> None:
            parts = np.hsplit(d_outputs, count)
            d_narrow = np.hstack([*map(run.multiply, parts, ups)])
            d_downs = np.vsplit(run.multiply(d_narrow.T, inputs), count)
            for one, narrow, part, d_down in zip(self.layers, narrows, parts, d_downs, strict=True):
                run.gradients[one.down] = d_down[:rank]
                run.gradients[one.up] = run.multiply(narrow.T, part)[:rank].T.copy()
            multiply(d_narrow, down, transposed(d_outputs, d_inputs), run.instructions, adds=True)

        return outputs, backward


class _Layer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self.heads = attention.num_attention_heads
        self.project = _Product(attention.query, attention.key, attention.value)
        self.mix = _Product(layer.attention.output.dense)
        self.widen = _Product(layer.intermediate.dense)
        self.narrow = _Product(layer.output.dense)
        self.ends = layer.attention.output, layer.output

    def __call__(self, states: np.ndarray, run: _Pass) -> tuple[np.ndarray, Backward]:
        """The next states, and a function that takes their gradient to that of `states`.

        It does so in place, on two arrays whose sum is the gradient.
        """
        width, wide = states.shape[1], self.widen.width
        first_norm, second_norm = (_add_norm(end, run.instructions) for end in self.ends)
        projected, back_project = self.project(states, run)
        attention = Attention(projected, run.lengths, self.heads, run.instructions)
        mixed, back_mix = self.mix(attention.forward(run.array((self, "attended"), width)), run)
        middle = first_norm.forward(states, mixed, run.array((self, "middle"), width))
        slopes, back_widen = self.widen(middle, run)
        active = activate(slopes, run.array((self, "active"), wide), run.instructions)
        changes, back_narrow = self.narrow(active, run)

        def backward(d_states: np.ndarray, d_changes: np.ndarray) -> None:
            d_wide, d_attended = run.array("gradient", wide), run.array("attended", width)
            second_norm.backward(d_states, d_changes)
            back_narrow(d_changes, d_wide)
            back_widen(np.multiply(d_wide, slopes, out=d_wide), d_changes)
            first_norm.backward(d_states, d_changes)
            back_mix(d_changes, d_attended)
            d_projected = attention.backward(d_attended, run.array("gradient", 3 * width))
            back_project(d_projected, d_changes)

        return second_norm.forward(middle, changes, run.array((self, "top"), width)), backward


def _add_norm(end: Any, instructions: str) -> AddNorm:
    norm, seed = end.LayerNorm, int(torch.randint(2**32, ()))
    gain, bias = _array(norm.weight), _array(norm.bias)
    return AddNorm(gain, bias, norm.eps, end.dropout.p, seed, instructions)


class _Stack(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, lengths: np.ndarray, bert: "TrainingBert", *adapters: Tensor
    ) -> Tensor:
        run = bert.finished.pop() if bert.finished else _Pass()
        run.lengths, states, backwards = lengths, _array(inputs), []
        for layer in bert.layers:
            states, backward = layer(states, run)
            backwards.append(backward)
        ctx.saved = bert, run, backwards, adapters
        return torch.tensor(states)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        bert, run, backwards, adapters = ctx.saved
        del ctx.saved  # Its arrays are about to be reused.
        d_states, d_changes = (run.array(name, gradient.shape[1]) for name in ("states", "changes"))
        d_states[:], d_changes[:] = gradient.numpy(), 0
        for backward in reversed(backwards):
            backward(d_states, d_changes)
        d_inputs = torch.from_numpy(d_states + d_changes) if ctx.needs_input_grad[0] else None
        d_adapters = [torch.from_numpy(run.gradients.pop(weight)) for weight in adapters]
        bert.finished.append(run)
        return d_inputs, None, None, *d_adapters


class TrainingBert:
    """Runs an adapted Hugging Face model. It keeps the fixed weights that it first finds."""

    def __init__(self, model: Any) -> None:
        self.layers = [_Layer(layer) for layer in model.encoder.layer]
        self.finished: list[_Pass] = []
        self._embeddings = model.embeddings
        self._adapters = [
            weight
            for name, weight in model.encoder.named_parameters()
            if name.endswith((".down", ".up"))
        ]
        # RoBERTa counts its positions from the one after its padding's.
        config = model.config
        self._first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1

    def __call__(self, ids: np.ndarray, lengths: np.ndarray) -> Tensor:
        """The top states [pieces, width] of sequences that lie end to end in `ids`."""
        places = np.arange(len(ids)) - np.repeat(lengths.cumsum() - lengths, lengths)
        pieces = torch.as_tensor(ids, dtype=torch.int64)[None]
        inputs = self._embeddings(
            input_ids=pieces,
            position_ids=torch.as_tensor(places + self._first_position)[None],
            token_type_ids=torch.zeros_like(pieces),
        )
        return _Stack.apply(inputs[0].contiguous(), lengths.astype(np.int64), self, *self._adapters)


def train_quantised(network: nn.Module) -> None:
    """Give the kernels to each adapted encoder in the network that suits them."""
    for encoder in network.modules():
        if isinstance(encoder, TransformerEncoder) and encoder.rank:
            config = encoder.pretrained.config
            head = config.hidden_size // config.num_attention_heads
            if (
                has_bert_layout(config.to_dict())
                and suits_kernels(head, config.intermediate_size)
                and not config.attention_probs_dropout_prob
            ):
                encoder.kernels = TrainingBert
