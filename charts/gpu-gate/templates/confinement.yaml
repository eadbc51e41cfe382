{{- /* Limits that RBAC cannot express. Anyone who can create a pod or edit an entrypoint script in the operand namespace can become root on a node. */}}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
{{- $confinesNodes := and .Values.controller.renewDrivers (ne .Values.controller.operands "builtin") }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-gate.metadata" (list . "gpu-gate-controller") }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods, configmaps, secrets], operations: [CREATE, UPDATE, DELETE] }
      {{- if $confinesNodes }}
      - { apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE] }
      {{- end }}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:gpu-gate-controller"
  validations:
    - message: gpu-gate's controller may create pods only as a dry run, and may not change their spec.
      expression: request.resource.resource != "pods" || request.dryRun || (request.operation == "UPDATE" && object.spec == oldObject.spec)
    - message: gpu-gate's controller may write only its own ConfigMaps.
      expression: >-
        request.resource.resource != "configmaps" ||
        ({{ if ne .Values.controller.operands "builtin" }}request.name.startsWith("gpu-gate-") && {{ end }}request.name != "gpu-gate-settings")
    - message: gpu-gate's controller may write only opaque Secrets.
      expression: request.resource.resource != "secrets" || object.type == "Opaque"
    {{- if $confinesNodes }}
    - message: gpu-gate's controller may change a node only to request or withdraw a driver upgrade.
      expression: >-
        request.resource.resource != "nodes" || (object.spec == oldObject.spec &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        [[object.metadata, oldObject.metadata], [oldObject.metadata, object.metadata]].all(pair,
          pair[0].?labels.orValue({}).all(key, key == "nvidia.com/gpu-driver-upgrade-state" ||
            pair[0].?labels[?key] == pair[1].?labels[?key]) &&
          pair[0].?annotations.orValue({}).all(key, key == "gpugate.dev/renewal" ||
            key.startsWith("nvidia.com/gpu-driver-upgrade") || pair[0].?annotations[?key] == pair[1].?annotations[?key])))
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-gate.metadata" (list . "gpu-gate-serve") }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
        operations: [UPDATE, DELETE]
  matchConditions:
    - name: by-serve
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:gpu-gate-serve"
  validations:
    - message: gpu-gate's server may change only caBundle and the owner.
      expression: >-
        request.operation == "UPDATE" && size(object.webhooks) == 1 && size(oldObject.webhooks) == 1 &&
        [[object.webhooks[0], oldObject.webhooks[0]]].all(pair,
          pair[0].?clientConfig.?service == pair[1].?clientConfig.?service &&
          {{- range list "rules" "namespaceSelector" "objectSelector" "matchConditions" "matchPolicy" "failurePolicy" "timeoutSeconds" "sideEffects" "admissionReviewVersions" }}
          pair[0].?{{ . }} == pair[1].?{{ . }} &&
          {{- end }}
          pair[0].name == pair[1].name)
{{- range list "controller" "serve" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-gate.metadata" (list $ (printf "gpu-gate-%s" .)) }}
spec:
  policyName: gpu-gate-{{ . }}
  validationActions: [Deny]
{{- end }}
{{- end }}
