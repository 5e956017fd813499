# Alerts for Slipway. docs/monitoring.md explains them. They expect the scrape job's name to start with "slipway".
groups:
  - name: slipway
    rules:
      - alert: SlipwayManagerDown
        # Only the leader exports slipway_manager_info, so replicas that all stand by count as down.
        expr: |
          (group by (job) (up{job=~"slipway.*"}) unless on (job) slipway_manager_info)
          or group by (job) (slipway_plane_ready == 0)
          or absent(up{job=~"slipway.*"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Slipway manager is at work, so no cluster is changed or healed.
          cure: Run "slipway status", or look at the pods in slipway-system.

      - alert: SlipwayClusterStalled
        expr: |
          max by (job, cluster_namespace, cluster_name) (slipway_cluster_state{state="stalled"}) == 1
          unless on (job, cluster_namespace, cluster_name) slipway_cluster_reason{reason="Paused"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} is stalled.
          cure: Run "slipway why -n {{ $labels.cluster_namespace }} {{ $labels.cluster_name }}".

      - alert: SlipwayCertificateExpiring
        expr: |
          min by (job, cluster_namespace, cluster_name, certificate) (slipway_cluster_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.certificate }} certificate of {{ $labels.cluster_namespace }}/{{ $labels.cluster_name }} expires within 21 days.
          cure: Have the control plane replaced, with "slipway replace". An authority must be rotated by hand.

      - alert: SlipwayPlaneCertificateExpiring
        expr: min by (job) (slipway_plane_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A certificate of the plane was not renewed, and expires within 21 days.
          cure: See logs/plane.log in the plane's folder.

      - alert: SlipwayBackupOld
        # The second line is for a schedule that has never succeeded.
        expr: |
          time() - max by (job, schedule) (slipway_backup_last_success_timestamp_seconds) > 2 * max by (job, schedule) (slipway_backup_interval_seconds)
          or (max by (job, schedule) (slipway_backup_interval_seconds) unless on (job, schedule) slipway_backup_last_success_timestamp_seconds)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Schedule {{ $labels.schedule }} has no backup from its last two intervals.
          cure: See the schedule's status, and the log of the controllers.

      - alert: SlipwaySiteNotReady
        expr: max by (job, site) (slipway_site_ready) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Site {{ $labels.site }} fails its checks.
          cure: Run "slipway site check {{ $labels.site }}".
