# Your proxy, CA and rules. See docs/proxy.md for examples, and docs/settings.md for every field.
# With no settings, gpu-gate checks policies and raises the operator's memory limit. On OpenShift,
# it also gives the pods the cluster's proxy and CA.
settings: {}

# Set these only if the operands or the operator do not run in the namespace of this release.
# Both namespaces must exist. If a setting names a ConfigMap or a Secret, that object must be in
# the operand namespace.
operandNamespace: ''
operatorNamespace: ''

image:
  # A released chart has the repository of its own image here, and pulls that image by digest.
  # Set the repository if you use a mirror, or the chart of a git checkout.
  repository: gpu-gate
  # If you set another repository and no tag, the tag is the chart's appVersion.
  tag: ''
  # If you set a digest (sha256:...), the tag is not used.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

logLevel: info
# The port for /healthz, /readyz and /metrics, in both serve and the controller.
opsPort: 8080

webhook:
  # The default is 10250 because, in a private GKE cluster, the API server can reach only the
  # ports 443 and 10250.
  port: 10250
  timeoutSeconds: 5
  # Set this to true if the API server cannot reach pod addresses, as on EKS with a custom CNI.
  # Then also change the port, because the kubelet uses 10250. Each serve replica needs its own node.
  hostNetwork: false
  pods:
    # What happens to a new pod while gpu-gate is down. With Ignore, the pod starts without
    # gpu-gate's settings. With Fail, the pod is refused.
    failurePolicy: Ignore
  policies:
    # What happens to a new or changed policy while gpu-gate is down. With Fail, the policy is
    # refused. With Ignore, it is accepted without a check.
    failurePolicy: Fail

certificates:
  # Who issues the webhook's certificate: self-managed, cert-manager or secret.
  # See docs/certificates.md.
  mode: self-managed
  # If the mode is secret, name your Secret here. It holds tls.crt, tls.key and, optionally, ca.crt.
  # The certificate must be for the name gpu-gate.NAMESPACE.svc.
  secretName: ''
  # If the mode is cert-manager, name your issuer here, such as {name: corporate, kind: ClusterIssuer}.
  # If this is empty, the chart creates a self-signed Issuer.
  issuerRef: {}

serve:
  replicas: 2
  # After a serve pod is told to stop, it keeps answering requests for this many seconds.
  drainSeconds: 10
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 512Mi }

controller:
  replicas: 1
  # Who runs the driver and the other operands. With nvidia, NVIDIA's operator runs them.
  # With builtin, gpu-gate runs them. See docs/builtin.md.
  operands: nvidia
  # Which pods the controller evicts if they do not have the current settings. See docs/healing.md.
  #   never:     no pods
  #   unhealthy: only pods that have failed and restarted
  #   stale:     working pods too, but never a working driver
  replacePods: unhealthy
  # If true, a working driver that does not have the current settings gets a driver upgrade. The
  # upgrade follows your upgrade policy, so it cordons the node and can evict GPU jobs.
  renewDrivers: false
  # The controller waits at least this long between two evictions.
  replaceIntervalSeconds: 5
  # If the operator is OOM-killed, gpu-gate doubles its memory limit, up to this value.
  # To switch the doubling off, set this to 0.
  operatorMemoryCeiling: 4Gi
  # If true, the controller restarts a node's toolkit pod once when pods on that node hang because
  # the nvidia runtime is missing.
  restartStuckToolkit: false
  # If you have more than 500 nodes, raise the memory request. See docs/performance.md.
  resources:
    requests: { cpu: 20m, memory: 192Mi }
    limits: { memory: 512Mi }

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
podAnnotations: {}
# system-cluster-critical is a good choice. On GKE, a namespace other than kube-system needs a
# ResourceQuota to use that class.
priorityClassName: ''

networkPolicy:
  # If true, gpu-gate's pods accept traffic only on webhook.port and opsPort. They can connect only
  # to DNS and to apiServerPorts.
  enabled: false
  apiServerPorts: [443, 6443]

# serviceMonitor and alerts need the CRDs of the Prometheus operator.
# dashboard creates a ConfigMap for Grafana's sidecar.
monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  # Labels for the ServiceMonitor and the PrometheusRule. Set them if your Prometheus selects by label.
  labels: {}
  # The label by which Grafana's sidecar finds dashboards, such as {grafana_dashboard: gpu}.
  # If this is empty, the ConfigMap has the sidecar's usual label, grafana_dashboard: "1".
  dashboardLabels: {}
  # If the sidecar looks only in Grafana's own namespace, name that namespace here. It must exist.
  dashboardNamespace: ''
