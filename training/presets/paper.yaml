# Martin et al. 2019, as written. The paper gives no optimiser, batch or step count; these suit one GPU.
network: paper
crop: 512
batch: 8
steps: 200000
learning_rate: 0.0003
