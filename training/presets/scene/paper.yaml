# Zhu et al. 2021, as written. The paper gives no optimiser, batch or step count; these suit one GPU.
network: scene-paper
batch: 16
steps: 100000
learning_rate: 0.001
validate_every: 2000
save_every: 1000
workers: 4
derendernet:
  lit: 0.9  # the generator's sunlit ground has a pseudo-shading of about 1, so the paper's 1 would cut through it
