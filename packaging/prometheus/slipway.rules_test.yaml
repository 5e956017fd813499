# Run with: promtool test rules slipway.rules_test.yaml
rule_files: [slipway.rules.yaml]
tests:
  - name: another replica takes over, and then none does
    interval: 1m
    input_series:
      - {series: 'up{job="slipway", instance="1"}', values: 1x60}
      - {series: 'up{job="slipway", instance="2"}', values: 1x60}
      - {series: 'slipway_manager_info{job="slipway", instance="1"}', values: 1x10 stale}
      - {series: 'slipway_manager_info{job="slipway", instance="2"}', values: _x12 1x18 stale}
      - {series: 'up{job="slipway-other"}', values: 1x60}
      - {series: 'slipway_manager_info{job="slipway-other"}', values: 1x60}
    alert_rule_test:
      - eval_time: 20m
        alertname: SlipwayManagerDown
      - eval_time: 40m
        alertname: SlipwayManagerDown
        exp_alerts:
          - exp_labels: {job: slipway, severity: critical}
            exp_annotations:
              summary: No Slipway manager is at work, so no cluster is changed or healed.
              cure: Run "slipway status", or look at the pods in slipway-system.

  - name: the controllers answer, but another part is down
    interval: 1m
    input_series:
      - {series: 'up{job="slipway"}', values: 1x30}
      - {series: 'slipway_manager_info{job="slipway"}', values: 1x30}
      - {series: 'slipway_plane_ready{job="slipway"}', values: 1x10 0x20}
    alert_rule_test:
      - eval_time: 12m
        alertname: SlipwayManagerDown
      - eval_time: 20m
        alertname: SlipwayManagerDown
        exp_alerts:
          - exp_labels: {job: slipway, severity: critical}
            exp_annotations:
              summary: No Slipway manager is at work, so no cluster is changed or healed.
              cure: Run "slipway status", or look at the pods in slipway-system.

  - name: nothing is scraped
    interval: 1m
    input_series:
      - {series: 'up{job="node"}', values: 1x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: SlipwayManagerDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Slipway manager is at work, so no cluster is changed or healed.
              cure: Run "slipway status", or look at the pods in slipway-system.

  - name: a stall counts through a change of reason, unless it is a pause or passes
    interval: 1m
    input_series:
      - {series: 'slipway_cluster_state{cluster_namespace="a", cluster_name="stuck", state="stalled"}', values: 1x30}
      - {series: 'slipway_cluster_reason{cluster_namespace="a", cluster_name="stuck", reason="Unreachable"}', values: 1x10 stale}
      - {series: 'slipway_cluster_reason{cluster_namespace="a", cluster_name="stuck", reason="DeadlineExceeded"}', values: _x11 1x19}
      - {series: 'slipway_cluster_state{cluster_namespace="a", cluster_name="paused", state="stalled"}', values: 1x30}
      - {series: 'slipway_cluster_reason{cluster_namespace="a", cluster_name="paused", reason="Paused"}', values: 1x30}
      - {series: 'slipway_cluster_state{cluster_namespace="a", cluster_name="cured", state="stalled"}', values: 1x10 0x20}
      - {series: 'slipway_cluster_state{cluster_namespace="a", cluster_name="cured", state="ready"}', values: 0x10 1x20}
    alert_rule_test:
      - eval_time: 14m
        alertname: SlipwayClusterStalled
      - eval_time: 20m
        alertname: SlipwayClusterStalled
        exp_alerts:
          - exp_labels: {cluster_namespace: a, cluster_name: stuck, severity: warning}
            exp_annotations:
              summary: Cluster a/stuck is stalled.
              cure: Run "slipway why -n a stuck".

  - name: certificates with 20 and 22 days left
    interval: 1m
    input_series:
      - {series: 'slipway_cluster_certificate_expiry_timestamp_seconds{cluster_namespace="a", cluster_name="old", certificate="control-plane"}', values: 1728000x30}
      - {series: 'slipway_cluster_certificate_expiry_timestamp_seconds{cluster_namespace="a", cluster_name="old", certificate="ca"}', values: 1900800x30}
      - {series: 'slipway_plane_certificate_expiry_timestamp_seconds{job="slipway"}', values: 1728000x30}
      - {series: 'slipway_plane_certificate_expiry_timestamp_seconds{job="slipway-other"}', values: 1900800x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: SlipwayCertificateExpiring
        exp_alerts:
          - exp_labels: {cluster_namespace: a, cluster_name: old, certificate: control-plane, severity: critical}
            exp_annotations:
              summary: The control-plane certificate of a/old expires within 21 days.
              cure: Have the control plane replaced, with "slipway replace". An authority must be rotated by hand.
      - eval_time: 20m
        alertname: SlipwayPlaneCertificateExpiring
        exp_alerts:
          - exp_labels: {job: slipway, severity: critical}
            exp_annotations:
              summary: A certificate of the plane was not renewed, and expires within 21 days.
              cure: See logs/plane.log in the plane's folder.

  - name: hourly backups that work, have stopped, and never worked
    interval: 1m
    input_series:
      - {series: 'slipway_backup_interval_seconds{schedule="works"}', values: 3600x180}
      - {series: 'slipway_backup_last_success_timestamp_seconds{schedule="works"}', values: 0x59 3600x59 7200x60}
      - {series: 'slipway_backup_interval_seconds{schedule="stopped"}', values: 3600x180}
      - {series: 'slipway_backup_last_success_timestamp_seconds{schedule="stopped"}', values: 60x180}
      - {series: 'slipway_backup_interval_seconds{schedule="never"}', values: 3600x180}
    alert_rule_test:
      - eval_time: 2h
        alertname: SlipwayBackupOld
        exp_alerts:
          - exp_labels: {schedule: never, severity: warning}
            exp_annotations:
              summary: Schedule never has no backup from its last two intervals.
              cure: See the schedule's status, and the log of the controllers.
      - eval_time: 3h
        alertname: SlipwayBackupOld
        exp_alerts:
          - exp_labels: {schedule: never, severity: warning}
            exp_annotations:
              summary: Schedule never has no backup from its last two intervals.
              cure: See the schedule's status, and the log of the controllers.
          - exp_labels: {schedule: stopped, severity: warning}
            exp_annotations:
              summary: Schedule stopped has no backup from its last two intervals.
              cure: See the schedule's status, and the log of the controllers.

  - name: one Site of two fails
    interval: 1m
    input_series:
      - {series: 'slipway_site_ready{site="good"}', values: 1x30}
      - {series: 'slipway_site_ready{site="bad"}', values: 0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: SlipwaySiteNotReady
        exp_alerts:
          - exp_labels: {site: bad, severity: warning}
            exp_annotations:
              summary: Site bad fails its checks.
              cure: Run "slipway site check bad".
