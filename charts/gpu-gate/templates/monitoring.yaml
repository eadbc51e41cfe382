{{- $monitoring := .Values.monitoring }}
{{- /* Prometheus's own templates use the same braces, so the rules are in a plain file. */}}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: v1
kind: Service
{{ include "gpu-gate.metadata" (list . "gpu-gate-metrics" .Release.Namespace) }}
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: gpu-gate }
  ports:
    - { name: ops, port: {{ .Values.opsPort }}, targetPort: ops }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "gpu-gate.metadata" (list . "gpu-gate" .Release.Namespace) }}
    {{- range $key, $value := $monitoring.labels }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: gpu-gate }
  endpoints:
    - port: ops
      path: /metrics
      {{- if eq .Values.controller.operands "builtin" }}
      {{- /* The ServiceMonitor gpu-operator collects these from the same port. */}}
      metricRelabelings:
        - { action: drop, sourceLabels: [__name__], regex: gpu_operator_.* }
      {{- end }}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "gpu-gate.metadata" (list . "gpu-gate" .Release.Namespace) }}
    {{- range $key, $value := $monitoring.labels }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
spec:
  {{- $rules := .Files.Get "monitoring/alerts.yaml" }}
  {{- if $monitoring.serviceMonitor }}
  {{- /* Our ServiceMonitor adds this label. With it, another release cannot hide that this one is gone. */}}
  {{- $rules = replace "absent(gpugate_facts_age_seconds)" (printf "absent(gpugate_facts_age_seconds{namespace=%q})" .Release.Namespace) $rules }}
  {{- end }}
  {{- $rules | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gpu-gate.metadata" (list . "gpu-gate-dashboard" ($monitoring.dashboardNamespace | default .Release.Namespace)) }}
    {{- range $key, $value := $monitoring.dashboardLabels | default (dict "grafana_dashboard" "1") }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
data:
  gpu-gate.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
