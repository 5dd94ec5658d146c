"""From a trained network to the graphs that ONNX Runtime runs."""
