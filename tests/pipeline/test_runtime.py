import onnx
import pytest
from unshade import UnshadeError, delight
from unshade.pipeline.runtime import OLDEST, VERSION, WEIGHTS, Model

from tests.support.pictures import sunlit


@pytest.mark.parametrize(("version", "advice"), [(OLDEST - 1, "training.export"), (VERSION + 1, "update Unshade")])
def test_a_model_of_another_version_is_named(tmp_path, version, advice):
    graph = onnx.load(WEIGHTS / "surface.onnx")
    onnx.helper.set_model_props(graph, {"version": str(version)})
    onnx.save(graph, tmp_path / "surface.onnx")
    with pytest.raises(UnshadeError, match=f"surface.onnx: the model is of version {version}.*{advice}"):
        delight(sunlit(), model=Model.stored("surface", folder=tmp_path))
