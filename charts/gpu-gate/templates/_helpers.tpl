{{- define "gpu-gate.operandNamespace" -}}
{{ .Values.operandNamespace | default .Release.Namespace }}
{{- end }}

{{- define "gpu-gate.operatorNamespace" -}}
{{ .Values.operatorNamespace | default (include "gpu-gate.operandNamespace" .) }}
{{- end }}

{{- define "gpu-gate.labels" -}}
app.kubernetes.io/name: gpu-gate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the component: serve or controller. */}}
{{- define "gpu-gate.selector" -}}
app.kubernetes.io/name: gpu-gate
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes the root, a name and optionally a namespace. Names are fixed, as in src/model/api/names.ts. */}}
{{- define "gpu-gate.metadata" -}}
metadata:
  name: {{ index . 1 }}
  {{- if gt (len .) 2 }}
  namespace: {{ index . 2 | quote }}
  {{- end }}
  labels:
    {{- include "gpu-gate.labels" (index . 0) | nindent 4 }}
{{- end }}

{{/*
A released chart names its image, with the digest, in an annotation of Chart.yaml. The digest is not a default
value, because `helm upgrade --reuse-values` would then keep the old image, and image.tag would have no effect.
*/}}
{{- define "gpu-gate.image" -}}
{{- $released := get (.Chart.Annotations | default dict | toJson | fromJson) "gpugate.dev/image" -}}
{{- with .Values.image -}}
{{- if .digest -}}
{{ .repository }}@{{ .digest }}
{{- else if and (not .tag) (hasPrefix (printf "%s@" .repository) $released) -}}
{{ $released }}
{{- else -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}
{{- end -}}
{{- end -}}
{{- end }}

{{- define "gpu-gate.clientConfig" -}}
{{- $root := index . 0 -}}
{{/* The chart sets no caBundle. Only serve writes it, so upgrades and Argo CD do not reset it. */ -}}
clientConfig:
  service:
    name: gpu-gate
    namespace: {{ $root.Release.Namespace | quote }}
    port: {{ $root.Values.webhook.port }}
    path: {{ index . 1 }}
admissionReviewVersions: [v1]
sideEffects: None
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
{{- end }}

{{- define "gpu-gate.certificateSecret" -}}
{{- with .Values.certificates -}}
{{ get (dict "self-managed" "gpu-gate-tls" "cert-manager" "gpu-gate-issued-tls" "secret" .secretName) .mode }}
{{- end -}}
{{- end }}

{{/* Defaults for all our pods. runAsUser is not set: OpenShift assigns a user, and other clusters use the image's. */}}
{{- define "gpu-gate.podDefaults" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
nodeSelector: {{ toJson .Values.nodeSelector }}
{{- range $field, $value := pick .Values "tolerations" "imagePullSecrets" "priorityClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "gpu-gate.containerDefaults" -}}
image: {{ include "gpu-gate.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}
