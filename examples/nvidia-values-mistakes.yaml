# Values for NVIDIA's chart with two mistakes. Helm accepts both without a message.
# "gpu-gate check" finds them.
driver:
  verison: 580.105.08
toolkit:
  repository: https://registry.example.com/nvidia
