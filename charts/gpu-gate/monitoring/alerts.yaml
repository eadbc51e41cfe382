# Only the leading controller has most of these gauges. The rules drop the labels instance and pod,
# and look back a few minutes, so that an alert lasts through a change of the leader. They keep all
# other labels, so that each release in a Prometheus has alerts of its own.
groups:
  - name: gpu-gate
    rules:
      - alert: GpuGateNotReached
        expr: >-
          max without (instance, pod) (last_over_time(gpugate_canary_success[3m])) == 0
          unless max without (instance, pod) (last_over_time(gpugate_switched_off[3m])) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API server does not reach gpu-gate, so new GPU pods get no proxy or CA.
          description: Run "gpu-gate canary". It lists the usual causes, and so does the CanaryFailed Event.
      - alert: GpuGateSwitchedOff
        expr: max without (instance, pod) (last_over_time(gpugate_switched_off[5m])) == 1
        for: 24h
        labels: { severity: warning }
        annotations:
          summary: gpu-gate has been switched off for a day, so new GPU pods get no proxy or CA.
          description: If the emergency is over, run "kubectl label namespace {{ $labels.served_namespace }} gpugate.dev/disabled-".
      - alert: GpuGateHasNoController
        expr: >-
          (group by (cluster, namespace) (gpugate_facts_age_seconds or up{job="gpu-gate-metrics"})
          unless on (cluster, namespace) gpugate_canary_success)
          or on (namespace) absent(gpugate_facts_age_seconds)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No gpu-gate controller is leading, so no bundle is built and no pod is healed.
          description: Check that a gpu-gate-controller pod is ready, and read its log. If it is ready, check that Prometheus scrapes it.
      - alert: GpuGateAdmissionErrors
        expr: sum without (instance, pod) (increase(gpugate_admissions_total{outcome="error"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.webhook }} webhook of gpu-gate keeps failing on some requests.
          description: Read the log of gpu-gate-serve. It has the cause, with the uid of each request.
      # An issuer renews a certificate when a third of its life is left, even if that is only hours.
      - alert: GpuGateCertificateExpiresSoon
        expr: >-
          min without (instance, pod) ((gpugate_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 24 * 3600
          unless gpugate_certificate_expiry_timestamp_seconds - time() > gpugate_certificate_lifetime_seconds / 4)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The certificate of gpu-gate's webhook expires in {{ $value | humanizeDuration }}, and has not been renewed.
          description: If you provide the certificate, put a new one into its Secret. Otherwise read the log of gpu-gate-serve, or of cert-manager.
      - alert: GpuGateFactsAreOld
        expr: gpugate_facts_age_seconds > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Pod {{ $labels.pod }} has lost its watches, so it does not see changes in the cluster.
          description: Look for "watch failed" in the pod's log. Then restore its connection to the API server, or its rights.
      - alert: GpuGateReconcileFails
        expr: max without (instance, pod) (last_over_time(gpugate_reconcile_failing[5m])) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.loop }} loop of gpu-gate's controller keeps failing.
          description: Look for "reconcile failed" in the log of gpu-gate-controller, and remove the cause that the line names.
      - alert: GpuGateReconcileHangs
        expr: max without (instance, pod) (gpugate_reconcile_running_seconds) > 15 * 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.loop }} loop of gpu-gate's controller has not finished a reconcile for {{ $value | humanizeDuration }}.
          description: Look for "watch failed" in the log of gpu-gate-controller. If the log shows no cause, save it and delete the pod.
      - alert: GpuGateStandingDown
        expr: max without (instance, pod) (last_over_time(gpugate_standing_down[5m])) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The built-in controller is switched on, but it has stood down for an hour and changes nothing.
          description: 'Do what its StandingDown Event says, or set controller.operands to nvidia. Run "kubectl get events -A --field-selector reason=StandingDown".'
      - alert: GpuGatePolicyCannotWork
        expr: max without (instance, pod) (last_over_time(gpugate_policy_findings{severity="deny"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A stored ClusterPolicy, NVIDIADriver or GPUCluster breaks the rule {{ $labels.rule }}.
          description: Run "kubectl get events -A --field-selector reason=PolicyFinding". The Event has the field and the fix.
      - alert: GpuGateSettingsNotHonoured
        expr: >-
          max without (instance, pod) (last_over_time(gpugate_reported_events{
          reason=~"BundleNotBuilt|ReferenceUnusable|PatchNotUsed|OverrideSkipped|OperatorOutOfMemory"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: gpu-gate cannot use a CA source, a Secret, a patch, an override or a memory limit ({{ $labels.reason }}).
          description: Run "kubectl get events -A --field-selector reason={{ $labels.reason }}", and correct the setting that the Event names.
      - alert: GpuGateOperandsNotUpdated
        expr: >-
          max without (instance, pod) (last_over_time(gpugate_reported_events{
          reason=~"ReconcileFailed|ConflictingNodeSelector|EvictionRefused"}[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The built-in controller cannot bring an operand up to date ({{ $labels.reason }}).
          description: Run "kubectl get events -A --field-selector reason={{ $labels.reason }}", and remove the cause that the Event names.
      - alert: GpuGateTrustedCaExpiresSoon
        expr: >-
          min without (instance, pod) (last_over_time(gpugate_trusted_ca_expiry_timestamp_seconds[5m]))
          - time() < 30 * 24 * 3600
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The trusted CA "{{ $labels.subject }}" ({{ $labels.layer }}) has expired, or expires within 30 days.
          description: Add the renewed CA to the same source. If no proxy or mirror uses this CA any more, remove it.
      # A new node needs up to 30 minutes to pull its images and build its driver.
      - alert: GpuGateNodeOffersNoGpu
        expr: max without (instance, pod) (last_over_time(gpugate_node_without_gpus[5m])) == 1
        for: 40m
        labels: { severity: warning }
        annotations:
          summary: Node {{ $labels.node }} has a GPU, but has offered none to pods for more than half an hour.
          description: Run "gpu-gate doctor". It names the cause and the fix.
      - alert: GpuGateDriverUpgradeFailed
        expr: max without (instance, pod) (last_over_time(gpugate_driver_upgrades{state="failed"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The driver upgrade has failed on {{ $value }} of the GPU nodes.
          description: Run "gpu-gate doctor". It names the nodes and the cause, and says how to start the upgrade again.
      # With the default timeouts, the steps of one node's upgrade can take an hour together.
      - alert: GpuGateDriverUpgradeStuck
        expr: max without (instance, pod) (last_over_time(gpugate_node_upgrading[5m])) == 1
        for: 90m
        labels: { severity: warning }
        annotations:
          summary: The driver upgrade of node {{ $labels.node }} has not finished in 90 minutes.
          description: Run "gpu-gate doctor". It names the step of the upgrade, and what can hold that step up.
      - alert: GpuGateDriverUpgradeDoesNotStart
        expr: max without (instance, pod) (last_over_time(gpugate_driver_upgrades{state="blocked"}[5m])) > 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: A driver upgrade is due on {{ $value }} of the GPU nodes, but none has started for two hours.
          description: Nodes that are down or cordoned count against upgradePolicy.maxUnavailable, so repair them or raise that limit. If you use NVIDIA's operator, check that it runs.
      - alert: GpuGateStalePods
        expr: max without (instance, pod) (last_over_time(gpugate_stale_pods_needing_action[5m])) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Pods of {{ $labels.operand }} need the current settings, and gpu-gate does not replace them.
          description: Their StalePod Events of type Warning say what changed, and why you must act.
