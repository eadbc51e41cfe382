# The values of NVIDIA's chart today. new.yaml changes the driver's version.
driver:
  version: 580.105.08
