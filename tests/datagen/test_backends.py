from types import SimpleNamespace

import pytest

from datagen.stage import best_backend


@pytest.mark.parametrize(("present", "best"), [({"CUDA", "OPTIX"}, "OPTIX"), ({"CUDA"}, "CUDA"), (set(), None)])
def test_optix_is_preferred_to_cuda(present, best):
    """With a stand-in for Cycles' preferences, which lists the CPU under every backend as they do."""
    preferences = SimpleNamespace(
        get_device_types=lambda _: [(name, name, "") for name in ("NONE", "CUDA", "OPTIX", "HIP")],
        get_devices_for_type=lambda name: [SimpleNamespace(type=kind) for kind in {"CPU"} | (present & {name})],
    )
    assert best_backend(preferences) == best
