import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from unshade import UnshadeError, delight
from unshade.pipeline import runtime
from unshade.pipeline.devices import DEVICES, candidates
from unshade.pipeline.libraries import onnx_runtime
from unshade.pipeline.runtime import OLDEST, VERSION, WEIGHTS, Model

from tests.support.pictures import linear, sunlit


@pytest.mark.parametrize(("version", "advice"), [(OLDEST - 1, "training.export"), (VERSION + 1, "update Unshade")])
def test_a_model_of_another_version_is_named(tmp_path, version, advice):
    graph = onnx.load(WEIGHTS / "surface.onnx")
    onnx.helper.set_model_props(graph, {"version": str(version)})
    onnx.save(graph, tmp_path / "surface.onnx")
    with pytest.raises(UnshadeError, match=f"surface.onnx: the model is of version {version}.*{advice}"):
        delight(sunlit(), model=Model.stored("surface", folder=tmp_path))


@pytest.fixture
def broken_gpu(monkeypatch):
    """A device that ONNX Runtime lists and cannot start."""
    library = onnx_runtime()
    providers = [*library.get_available_providers(), DEVICES["coreml"].provider]
    monkeypatch.setattr(library, "get_available_providers", lambda: providers)
    runtime._loaded.cache_clear()
    yield
    runtime._loaded.cache_clear()


def test_auto_takes_no_device_that_is_untested(broken_gpu):
    assert candidates("auto") == ["cpu"] and candidates("coreml") == ["coreml"]


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_auto_falls_back_to_the_cpu_and_a_named_device_does_not(broken_gpu, monkeypatch):
    monkeypatch.setitem(DEVICES, "coreml", replace(DEVICES["coreml"], is_tested=True))
    assert candidates("auto")[0] == "coreml"
    assert np.array_equal(delight(sunlit()), delight(sunlit(), device="cpu"))
    with pytest.raises(UnshadeError, match="the device coreml failed"):
        delight(sunlit(), device="coreml")


@pytest.mark.parametrize("device", ["cuda", "directml", "coreml"])
def test_a_device_gives_the_cpus_result_or_is_named_as_missing(device):
    photo = linear(sunlit())
    if DEVICES[device].provider in onnx_runtime().get_available_providers():
        assert np.abs(delight(photo, device=device) - delight(photo, device="cpu")).mean() < 0.004
    else:
        with pytest.raises(UnshadeError, match=f"{device} is missing.*onnxruntime"):
            delight(photo, device=device)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_memory_that_runs_out_in_a_network_is_not_blamed_on_the_model():
    script = """
import resource, numpy as np, psutil
from unshade.pipeline.runtime import Model
model, tile = Model.stored("surface"), [np.zeros(shape, "f") for shape in ((1, 3, 2048, 2048), (1, 10, 1024, 1024))]
model.preload()
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**26,) * 2)
model.unet(*tile)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1] == "MemoryError"


def test_an_8_bit_copy_of_other_weights_is_not_run(tmp_path):
    for folder in ("alone", "beside"):
        (tmp_path / folder).mkdir()
        shutil.copy(WEIGHTS / "scene.onnx", tmp_path / folder / "surface.onnx")
    shutil.copy(WEIGHTS / "surface.int8.onnx", tmp_path / "beside")
    alone, beside = (
        delight(sunlit(), model=Model.stored("surface", folder=each)) for each in sorted(tmp_path.iterdir())
    )
    assert np.array_equal(alone, beside) and not np.array_equal(beside, delight(sunlit()))
