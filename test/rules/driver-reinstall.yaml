- old: &old { spec: { driver: { image: driver:580, upgradePolicy: { autoUpgrade: true } } } }
  spec: &new { driver: { image: driver:595, upgradePolicy: { autoUpgrade: true } } }
  nodes: &three [{}, {}, {}]
  finds: warn spec.driver.image
  saying: reinstalls the driver on 3 nodes, one at a time, because spec.driver.image changed.
- {
    old: *old,
    spec: *new,
    nodes: *three,
    builtin: true,
    finds: warn spec.driver.image,
    saying: '3 nodes, one at a time',
  }
# The new upgrade policy sets the pace, but is not a cause.
- old: *old
  spec:
    driver:
      image: driver:595
      upgradePolicy: { autoUpgrade: true, maxParallelUpgrades: 2, maxUnavailable: 100% }
    daemonsets: { labels: { team: ml } }
  nodes: *three
  finds: warn spec.driver.image
  saying: 3 nodes, 2 at a time, because spec.driver.image changed.
- old: *old
  spec: { driver: { image: driver:595 } }
  nodes: *three
  finds: warn spec.driver.image
  saying: 3 nodes, each when its driver pod is next deleted
- old: *old
  spec: *new
  nodes: [{}, { labels: { nvidia.com/gpu-driver-upgrade.skip: 'true' } }]
  finds: warn spec.driver.image
  saying: one at a time (the upgrade policy holds back 1 of them for now)
# No node is affected.
- { old: *old, spec: *new }
- old: *old
  spec: *new
  nodes:
    - labels: { nvidia.com/gpu.deploy.driver: pre-installed }
    - labels: { nvidia.com/gpu.deploy.operands: 'false' }
    - taints: [{ key: reserved, effect: NoSchedule }]
- old: { spec: { driver: { enabled: false, image: driver:580 } } }
  spec: { driver: { enabled: false, image: driver:595 } }
  nodes: *three
# A label only restarts the pod. Before v26.7, that is a full upgrade too.
- old: *old
  spec: &labelled
    driver: { image: driver:580, upgradePolicy: { autoUpgrade: true } }
    daemonsets: { labels: { team: ml } }
  nodes: *three
- {
    old: *old,
    spec: *labelled,
    nodes: *three,
    operator: v26.3.3,
    finds: warn spec.daemonsets.labels.team,
  }
# The ConfigMap may arrive a moment later.
- old: { spec: {} }
  spec: { driver: { kernelModuleConfig: { name: parameters } } }
  nodes: *three
  finds: warn spec.driver.kernelModuleConfig.name
- old: *old
  spec:
    { driver: { image: driver:580, usePrecompiled: true, upgradePolicy: { autoUpgrade: true } } }
  nodes: *three
  finds: warn spec.driver.usePrecompiled
  saying: 3 nodes, at once and without a cordon
- old: { driver: { version: 570.1.1, nodeSelector: { pool: a } } }
  driver: { nodeSelector: { pool: a } }
  nodes: [{ labels: { pool: a } }, { labels: { pool: a } }, {}]
  finds: warn spec.version
  saying: 2 nodes, one at a time, because spec.version changed.
- old: { driver: { nodeSelector: { pool: a, rack: '1' } } }
  driver: { nodeSelector: { pool: a } }
  drivers: [{ default: true, version: 570.1.1 }]
  nodes: [{ labels: { pool: a, rack: '1' } }, { labels: { pool: a } }, {}]
  finds: warn spec.nodeSelector.rack
  saying: 1 node, at once and without a cordon
# A node that loses its driver loses its GPU jobs too.
- old: *old
  spec: &off { driver: { enabled: false, image: driver:580, upgradePolicy: { autoUpgrade: true } } }
  nodes: *three
  finds: warn spec.driver.enabled
  saying: removes the driver from 3 nodes, at once and without a cordon, because spec.driver.enabled changed.
- old: *old
  spec: *off
  nodes: *three
  builtin: true
  finds: warn spec.driver.enabled
  saying: removes the driver from 3 nodes, each when no job
- { old: *old, spec: *off }
- { old: { spec: *off }, spec: *new, nodes: *three }
- old: { driver: { nodeSelector: { pool: a } } }
  driver: { nodeSelector: { pool: a, rack: '1' } }
  nodes: [{ labels: { pool: a, rack: '1' } }, { labels: { pool: a } }]
  finds: warn spec.nodeSelector.rack
  saying: removes the driver from 1 node
# The driver stays until its NVIDIADriver exists. Before v26.7, it stops at once.
- { old: { spec: {} }, spec: &pools { driver: { useNvidiaDriverCRD: true } }, nodes: *three }
- old: { spec: {} }
  spec: *pools
  nodes: *three
  operator: v26.3.3
  finds: warn spec.driver.useNvidiaDriverCRD
  saying: removes the driver from 3 nodes
