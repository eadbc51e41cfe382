driver:
  version: 595.91.07
