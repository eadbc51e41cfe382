{{- $both := list "serve" "controller" }}
{{- $operands := include "gpu-gate.operandNamespace" . }}
{{- range $both }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "gpu-gate.metadata" (list $ (printf "gpu-gate-%s" .) $.Release.Namespace) }}
{{- end }}

{{- /* Each grant's rules are in _rbac.tpl. A grant without a namespace is cluster-wide. The id is part of the Role's name. */}}
{{- $grants := list
  (dict "id" "clusterFacts" "accounts" $both)
  (dict "id" "operandFacts" "accounts" $both "namespace" $operands)
  (dict "id" "operatorFacts" "accounts" $both "namespace" (include "gpu-gate.operatorNamespace" .))
  (dict "id" "caBundle" "accounts" (list "serve"))
  (dict "id" "certificate" "accounts" (list "serve") "namespace" .Release.Namespace)
  (dict "id" "lease" "accounts" (list "controller") "namespace" .Release.Namespace)
  (dict "id" "provisions" "accounts" (list "controller") "namespace" $operands)
  (dict "id" "events" "accounts" (list "controller") "namespace" "default")
  (dict "id" "gpuNodes" "accounts" (list "controller"))
  (dict "id" "overrideStatus" "accounts" (list "controller"))
}}
{{- range list $operands (include "gpu-gate.operatorNamespace" .) | uniq }}
{{- $grants = append $grants (dict "id" "pods" "accounts" (list "controller") "namespace" .) }}
{{- end }}
{{- if or (ne .Values.controller.replacePods "never") (eq .Values.controller.operands "builtin") }}
{{- $grants = append $grants (dict "id" "gpuJobs" "accounts" (list "controller")) }}
{{- end }}
{{- if .Values.controller.renewDrivers }}
{{- $grants = append $grants (dict "id" "renewal" "accounts" (list "controller")) }}
{{- end }}
{{- if eq .Values.controller.operands "builtin" }}
{{- $grants = append $grants (dict "id" "builtinOperator" "accounts" (list "controller") "namespace" (include "gpu-gate.operatorNamespace" .)) }}
{{- $grants = append $grants (dict "id" "builtinCluster" "accounts" (list "controller")) }}
{{- $grants = append $grants (dict "id" "builtinOperands" "accounts" (list "controller") "namespace" $operands) }}
{{- end }}
{{- range $grants }}
{{- $_ := set . "root" $ }}
{{- $_ := set . "name" (printf "gpu-gate-%s" (kebabcase .id)) }}
{{- $_ := set . "rules" (include (printf "gpu-gate.rules.%s" .id) $) }}
{{- include "gpu-gate.grant" . }}
{{- end }}
