groups:
  - name: gpu-gate
    rules:
      - alert: GpuGateNotReached
        expr: max(gpugate_canary_success) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API server does not reach gpu-gate, so new GPU pods get no proxy or CA.
          description: The CanaryFailed Event lists the usual causes.
      - alert: GpuGateHasNoController
        expr: absent(gpugate_canary_success)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No gpu-gate controller is leading, so no bundle is built and no pod is healed.
      - alert: GpuGateAdmissionErrors
        expr: sum by (webhook) (increase(gpugate_admissions_total{outcome="error"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.webhook }} webhook of gpu-gate fails on some requests.
          description: The log of gpu-gate-serve has the cause, with the uid of each request.
      - alert: GpuGateCertificateExpiresSoon
        expr: min(gpugate_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 24 * 3600
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The certificate of gpu-gate expires in {{ $value | humanizeDuration }}.
      - alert: GpuGateFactsAreOld
        expr: gpugate_facts_age_seconds > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Pod {{ $labels.pod }} has lost its watches, and decides on old facts.
      - alert: GpuGatePolicyCannotWork
        expr: max by (rule) (gpugate_policy_findings{severity="deny"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A stored ClusterPolicy, NVIDIADriver or GPUCluster breaks the rule {{ $labels.rule }}.
          description: Its PolicyFinding Event has the field and the fix.
      - alert: GpuGateSettingsNotHonoured
        expr: max by (loop) (gpugate_problems{loop=~"provisioning|patches|operator-memory"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A CA source, Secret, patch or memory limit cannot be used ({{ $labels.loop }}).
          description: Run kubectl get events -A --field-selector source=gpu-gate.
      - alert: GpuGateStalePods
        expr: max by (operand) (gpugate_stale_pods_needing_action) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Pods of {{ $labels.operand }} need the current settings, and gpu-gate does not replace them.
          description: Their StalePod Events of type Warning say what changed, and why you must act.
