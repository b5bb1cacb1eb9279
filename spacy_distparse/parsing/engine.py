"""Choosing what runs a model."""

from ..model.engine import Engine
from ..moves import moved_names
from ..networks import engine
from ..networks.fog import FogNetwork
from ..runtime.engine import FastEngine
from ..runtime.network import obstacle

__getattr__ = moved_names(__name__)


def choose_engine(network: FogNetwork, *, fast: bool = True) -> Engine:
    """The fast engine if it is wanted and covers the network, else plain torch."""
    return (
        FastEngine(network) if fast and obstacle(network) is None else engine.TorchEngine(network)
    )
