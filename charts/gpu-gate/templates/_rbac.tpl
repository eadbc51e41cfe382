{{/*
A Role, or a ClusterRole when there is no namespace, and its binding.
Takes: root, name, accounts (the components that get it), rules, and optionally namespace.
*/}}
{{- define "gpu-gate.grant" }}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $metadata := include "gpu-gate.metadata" (compact (list .root .name .namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ $metadata }}
rules:
  {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }} }
subjects:
  {{- range .accounts }}
  - { kind: ServiceAccount, name: gpu-gate-{{ . }}, namespace: {{ $.root.Release.Namespace | quote }} }
  {{- end }}
{{- end }}

{{- define "gpu-gate.rules.clusterFacts" }}
- { apiGroups: [""], resources: [nodes], verbs: [get, list, watch] }
- { apiGroups: [""], resources: [services], resourceNames: [kubernetes], verbs: [list, watch] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [kubeadm-config, coredns], verbs: [list, watch] }
- { apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list, watch] }
- { apiGroups: [config.openshift.io], resources: [proxies, networks, clusterversions], verbs: [list, watch] }
- { apiGroups: [nvidia.com], resources: [clusterpolicies, nvidiadrivers, gpuclusters], verbs: [list, watch] }
- { apiGroups: [gpugate.dev], resources: [policyoverrides], verbs: [list, watch] }
- { apiGroups: [mellanox.com], resources: [nicclusterpolicies], verbs: [list, watch] }
- { apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch] }
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [{{ include "gpu-gate.operandNamespace" . | quote }}]
  verbs: [list, watch]
{{- end }}

{{- define "gpu-gate.rules.operandFacts" }}
- { apiGroups: [""], resources: [configmaps, limitranges, resourcequotas], verbs: [list, watch] }
{{- end }}

{{- define "gpu-gate.rules.operatorFacts" }}
- { apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list, watch] }
- { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
{{- end }}

{{- define "gpu-gate.rules.caBundle" }}
# serve deletes nothing, but OpenShift requires the delete verb to set an owner reference.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [gpu-gate]
  verbs: [get, list, watch, patch, delete]
- { apiGroups: [""], resources: [namespaces], resourceNames: [{{ .Release.Namespace | quote }}], verbs: [get] }
{{- end }}

{{- define "gpu-gate.rules.certificate" }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "gpu-gate.certificateSecret" . | quote }}]
  verbs: [get, list, watch{{ if eq .Values.certificates.mode "self-managed" }}, create, update, patch{{ end }}]
{{- end }}

{{- define "gpu-gate.rules.lease" }}
- { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [gpu-gate-controller], verbs: [get, create, update, patch] }
{{- end }}

{{- define "gpu-gate.rules.provisions" }}
- { apiGroups: [""], resources: [events], verbs: [create] }
- { apiGroups: [""], resources: [secrets], verbs: [list, watch] }
- { apiGroups: [""], resources: [secrets], resourceNames: [gpu-gate-openshift-proxy, gpu-gate-encoded-proxy, gpu-gate-survey-salts], verbs: [create, patch] }
# The bundles' names are not known in advance, so confinement.yaml limits this rule to our ConfigMaps.
- { apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete] }
- { apiGroups: [apps], resources: [daemonsets, controllerrevisions], verbs: [get, list, watch] }
# To label a running driver so that it is not replaced. confinement.yaml refuses a change to its spec.
- { apiGroups: [""], resources: [pods], verbs: [patch] }
{{- end }}

{{- define "gpu-gate.rules.gpuJobs" }}
# A driver is evicted only when no pod on its node uses a GPU.
- { apiGroups: [""], resources: [pods], verbs: [list] }
- { apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get] }
{{- end }}

{{- define "gpu-gate.rules.gpuNodes" }}
# With DRA, a node offers its GPUs in ResourceSlices. The metrics count the nodes that offer none.
- { apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch] }
{{- end }}

{{- define "gpu-gate.rules.renewal" }}
# To request a driver upgrade, and to withdraw the request. confinement.yaml refuses other changes.
- { apiGroups: [""], resources: [nodes], verbs: [patch] }
{{- end }}

{{- define "gpu-gate.rules.events" }}
# The Events of a cluster-scoped object, such as a ClusterPolicy, go to the default namespace.
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}

{{- define "gpu-gate.rules.pods" }}
- { apiGroups: [""], resources: [events], verbs: [list, watch] }
# create is only for dry runs. confinement.yaml refuses a real create.
- { apiGroups: [""], resources: [pods], verbs: [get, list, watch, create] }
- { apiGroups: [apps], resources: [replicasets], verbs: [get] }
{{- if or (ne .Values.controller.replacePods "never") .Values.controller.restartStuckToolkit }}
- { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
{{- end }}
{{- end }}

{{- define "gpu-gate.rules.overrideStatus" }}
- { apiGroups: [gpugate.dev], resources: [policyoverrides/status], verbs: [patch] }
{{- end }}
