"""Choosing the GPU that a training command runs on."""

from thinc.api import require_gpu

from ...errors import DistparseError


def use_gpu(gpu_id: int) -> None:
    """As spaCy's `--gpu-id`, where -1 is the CPU."""
    if gpu_id < 0:
        return
    try:
        require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise DistparseError(
            f"--gpu-id {gpu_id}: {error}. spaCy trains on a GPU through CuPy, as in "
            "`pip install cupy-cuda12x`, and PyTorch must be a CUDA build."
        ) from error
