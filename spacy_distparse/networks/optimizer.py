"""The update rule for torch modules."""

from collections.abc import Mapping

import torch
from torch import nn

from ..model.update_rule import UpdateRule
from .precision import rough_product


def orthogonalize(matrix: torch.Tensor) -> torch.Tensor:
    """Push the singular values of [rows, columns] towards 1, by Newton-Schulz steps.

    torch's own Muon always does this in bfloat16, which many CPUs only emulate.
    """
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (torch.linalg.matrix_norm(x) + 1e-12)
    for _ in range(4):
        gram = rough_product(x, x.T)
        polynomial = rough_product(gram, gram).mul_(2.0315).sub_(gram, alpha=4.775)
        polynomial.diagonal().add_(3.4445)
        x = rough_product(polynomial, x)
    return x.T if tall else x


class Updater:
    """Steps one module: Muon on LSTM matrices if asked, lazy rows for tables, else AdamW."""

    def __init__(self, module: nn.Module) -> None:
        self.steps = 0
        self._weights = {name: p for name, p in module.named_parameters() if p.requires_grad}
        self._lstm_matrices = {
            p for name, p in self._weights.items() if ".weight_ih" in name or ".weight_hh" in name
        }
        groups = [
            {"params": [p for name, p in self._weights.items() if ("pretrained." in name) == kind]}
            for kind in (False, True)
        ]
        self._adam = torch.optim.AdamW(groups, fused=True)
        self._state = self._adam.state  # For each weight, what its rule remembers.

    def state(self) -> dict[str, torch.Tensor]:
        """All that it remembers between steps, by names such as `summary.weight:exp_avg`."""
        return {"steps": torch.tensor(self.steps)} | {
            f"{name}:{key}": value
            for name, weight in self._weights.items()
            for key, value in self._state.get(weight, {}).items()
        }

    def restore(self, state: Mapping[str, torch.Tensor]) -> None:
        """Go on from what `state` gave."""
        self.steps = int(state["steps"])
        for name, weight in self._weights.items():
            own = {key: value for key, value in state.items() if key.startswith(f"{name}:")}
            self._state[weight] = {
                key.rpartition(":")[2]: value.to(weight.device, copy=True)
                for key, value in own.items()
            }

    @torch.no_grad()
    def step(self, rule: UpdateRule, scale: float) -> None:
        """Apply and clear the gradients, at `scale` times the rule's learning rates."""
        self.steps += 1
        rate = rule.learn_rate * scale
        for weight in self._weights.values():
            if weight.grad is not None and not self._follows(weight, "squares", rule.lazy_rows):
                weight.grad = weight.grad.to_dense()
        gradients = {p: p.grad for p in self._weights.values() if p.grad is not None}
        sparse = {p: grad.coalesce() for p, grad in gradients.items() if grad.is_sparse}
        if rule.grad_clip and gradients:
            values = [sparse[p].values() if p in sparse else grad for p, grad in gradients.items()]
            norm = float(nn.utils.get_total_norm(values))
            if norm > rule.grad_clip:
                for value in values:
                    value.mul_(rule.grad_clip / norm)
        for weight, gradient in gradients.items():
            if weight in sparse:
                self._step_rows(weight, sparse[weight], rule, rate)
                weight.grad = None
            elif weight in self._lstm_matrices and self._follows(weight, "momentum", rule.muon):
                self._step_muon(weight, gradient, rule, rate)
                weight.grad = None
        rates = (rate, rate if rule.pretrained_rate is None else rule.pretrained_rate * scale)
        for group, group_rate in zip(self._adam.param_groups, rates, strict=True):
            group.update(
                lr=group_rate,
                betas=(rule.beta1, rule.beta2),
                eps=rule.eps,
                weight_decay=rule.weight_decay,
            )
        self._adam.step()
        self._adam.zero_grad()

    def _follows(self, weight: torch.Tensor, memory: str, is_wanted: bool) -> bool:
        """A weight keeps the method of its first step, as `nlp.rehearse` passes on only rates."""
        return memory in state if (state := self._state.get(weight)) else is_wanted

    def _step_muon(
        self, weight: torch.Tensor, gradient: torch.Tensor, rule: UpdateRule, rate: float
    ) -> None:
        if not (state := self._state[weight]):
            state["momentum"] = torch.zeros_like(weight)
        momentum = state["momentum"].lerp_(gradient, 1 - rule.beta1)
        update = orthogonalize(gradient.lerp(momentum, rule.beta1))
        # This factor gives the update the size of AdamW's, so that both share one rate.
        size = 0.2 * max(weight.shape) ** 0.5
        weight.mul_(1 - rate * rule.weight_decay).sub_(update, alpha=rate * size)

    def _step_rows(
        self, weight: torch.Tensor, gradient: torch.Tensor, rule: UpdateRule, rate: float
    ) -> None:
        """Touch only the rows in use, and move them about as far as dense AdamW would.

        Decay catches up on the steps that a row missed. Momentum would only spread the same
        movement over later steps, so there is none.
        """
        if not (state := self._state[weight]):
            state.update(
                squares=torch.zeros_like(weight), last_steps=weight.new_zeros(len(weight), 1)
            )
        squares, last_steps = state["squares"], state["last_steps"]
        rows, values = gradient.indices()[0], gradient.values()
        missed = self.steps - last_steps.index_select(0, rows)
        last_steps.index_fill_(0, rows, self.steps)
        mean = squares.index_select(0, rows).mul_(rule.beta2**missed)
        mean.addcmul_(values, values, value=1 - rule.beta2)
        squares.index_copy_(0, rows, mean)
        spread = mean.div_(1 - rule.beta2**self.steps).sqrt_().add_(rule.eps)
        moved = weight.index_select(0, rows).mul_((1 - rate * rule.weight_decay) ** missed)
        weight.index_copy_(0, rows, moved.addcdiv_(values, spread, value=-rate))
