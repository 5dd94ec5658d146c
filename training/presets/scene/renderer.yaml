# The rendering module that ships as renderer.onnx. It trains in minutes on one core.
network: scene-renderer
crop: 96
batch: 6
steps: 4000
learning_rate: 0.003
muon_rate: 0.01
validate_every: 1000
validation_pairs: 96
save_every: 500
