import shutil

import numpy as np
import pytest
from unshade import decompose
from unshade.pipeline.runtime import WEIGHTS, Model

from tests.support.pictures import linear, sunlit
from training.quantise import quantise
from training.weights import WeightsError


def test_the_8_bit_copies_compute_nearly_the_same(tmp_path, fresh_frames):
    for folder in ("floats", "bytes"):
        (tmp_path / folder).mkdir()
        for name in ("surface.onnx", "surface.refiner.onnx"):
            shutil.copy(WEIGHTS / name, tmp_path / folder)
    model = tmp_path / "bytes/surface.onnx"
    quantise(model, [fresh_frames], ["mix.relit=0", "round=1", "batch=8", "crop=128"])
    photo = linear(sunlit(1028, 1030))
    exact, quick = (decompose(photo, model=Model.stored("surface", folder=tmp_path / f)) for f in ("floats", "bytes"))
    for name in ("albedo", "normal", "roughness"):
        assert 0 < np.abs(quick[name] - exact[name]).mean() < 0.015, name


def test_another_network_is_refused():
    with pytest.raises(WeightsError, match="only surface and scene"):
        quantise(WEIGHTS / "renderer.onnx", [])
