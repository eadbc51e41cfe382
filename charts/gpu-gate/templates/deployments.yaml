{{- range $component := list "serve" "controller" }}
{{- $values := index $.Values $component }}
{{- $isServe := eq $component "serve" }}
{{- $onHost := and $isServe $.Values.webhook.hostNetwork }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "gpu-gate.metadata" (list $ (printf "gpu-gate-%s" $component) $.Release.Namespace) }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    {{- /* With hostNetwork, an extra pod would need a spare node, so an old pod stops first. */}}
    rollingUpdate: { maxUnavailable: {{ ternary 1 0 $onHost }}, maxSurge: {{ ternary 0 1 $onHost }} }
  selector:
    matchLabels:
      {{- include "gpu-gate.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "gpu-gate.selector" $component | nindent 8 }}
      {{- with $.Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: gpu-gate-{{ $component }}
      terminationGracePeriodSeconds: {{ add $.Values.serve.drainSeconds 20 }}
      {{- include "gpu-gate.podDefaults" $ | nindent 6 }}
      {{- if $onHost }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "gpu-gate.selector" $component | nindent 18 }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "gpu-gate.selector" $component | nindent 14 }}
      containers:
        - name: {{ $component }}
          {{- include "gpu-gate.containerDefaults" $ | nindent 10 }}
          args:
            - {{ $component }}
            - --namespace={{ include "gpu-gate.operandNamespace" $ }}
            - --operator-namespace={{ include "gpu-gate.operatorNamespace" $ }}
            - --own-namespace={{ $.Release.Namespace }}
            - --log-level={{ $.Values.logLevel }}
            - --ops-listen=:{{ $.Values.opsPort }}
            {{- if $isServe }}
            - --listen=:{{ $.Values.webhook.port }}
            - --drain-seconds={{ $values.drainSeconds }}
            {{- if ne $.Values.certificates.mode "self-managed" }}
            - --certificate-mode={{ $.Values.certificates.mode }}
            - --certificate-secret={{ include "gpu-gate.certificateSecret" $ }}
            {{- end }}
            {{- else }}
            - --operands={{ $values.operands }}
            - --replace-pods={{ $values.replacePods }}
            - --replace-interval-seconds={{ $values.replaceIntervalSeconds }}
            - --operator-memory-ceiling={{ $values.operatorMemoryCeiling }}
            {{- if $values.renewDrivers }}
            - --renew-drivers
            {{- end }}
            {{- if $values.restartStuckToolkit }}
            - --restart-stuck-toolkit
            {{- end }}
            {{- end }}
          {{- if and (not $isServe) (eq $.Values.controller.operands "builtin") }}
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
          {{- end }}
          ports:
            - { name: ops, containerPort: {{ $.Values.opsPort }} }
            {{- if $isServe }}
            - { name: webhook, containerPort: {{ $.Values.webhook.port }} }
            {{- end }}
          readinessProbe:
            httpGet: { path: /readyz, port: ops }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: ops }
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $values.resources }}
{{- end }}
