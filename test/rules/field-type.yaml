- spec: { toolkit: { version: 1.2 } }
  finds: deny spec.toolkit.version
  saying: Put the value in quotes
- spec: { driver: { env: [{ name: A, value: true }] } }
  finds: deny spec.driver.env
  saying: 'env[0].value must be a string'
- spec: { driver: { env: { A: b } } }
  finds: deny spec.driver.env
  saying: Write a list of names and values
- spec: { driver: { imagePullSecrets: mirror } }
  finds: deny spec.driver.imagePullSecrets
  saying: Write a list, even for one item
- driver: { usePrecompiled: 'true' }
  finds: deny spec.usePrecompiled
- spec: { fromTheFuture: 1 }
- spec: { driver: { enabled: auto } }
  operator: v27.3.0
  finds: warn spec.driver.enabled
- gpuCluster: { draDriver: { featureGates: { MPSSupport: 'true' } } }
  finds: deny spec.draDriver.featureGates.MPSSupport
