- spec: &kubevirt
    sandboxWorkloads: { enabled: true, defaultWorkload: vm-passthrough }
    vfioManager: { enabled: true }
    ccManager: { enabled: true }
  nodes: &capable [{ labels: { nvidia.com/cc.capable: 'true' } }]
  finds: warn spec.ccManager.enabled
- { spec: *kubevirt, nodes: [{}] }
- { spec: *kubevirt, nodes: *capable, builtin: true }
- { spec: *kubevirt, nodes: *capable, operator: v25.10.1 }
- spec:
    sandboxWorkloads: { enabled: true, defaultWorkload: vm-passthrough, mode: kata }
    vfioManager: { enabled: true }
    ccManager: { enabled: true }
  nodes: *capable
- spec: { sandboxWorkloads: { enabled: true }, ccManager: { enabled: true } }
  nodes: *capable
