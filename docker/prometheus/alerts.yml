# For one cluster, whose scrape jobs are named cuvee-something. docs/monitoring.md says what to do
# about each alert.

groups:
  - name: cuvee-cluster
    rules:
      - alert: CuveeNoLeader
        expr: absent(cuvee_leader == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No controller leads"}

      - alert: CuveeLeaderFlapping
        expr: sum(increase(cuvee_leader_terms_total[30m])) > 3
        labels: {severity: warning}
        annotations: {summary: "The lead has changed more than three times in half an hour"}

      - alert: CuveeProcessDown
        expr: up{job=~"cuvee.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer"}

      - alert: CuveeZooKeeperNotServing
        expr: cuvee_zookeeper_serving == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} is in no quorum"}

      - alert: CuveeCommitsSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(cuvee_commit_seconds_bucket[10m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A tenth of the commits take over 2.5 s"}

      - alert: CuveeChoreFailing
        # Retention runs every six hours, so the window holds its latest run.
        expr: sum by (chore) (increase(cuvee_periodic_run_seconds_count{outcome="failed"}[7h])) > 0
        labels: {severity: warning}
        annotations: {summary: "A run of {{ $labels.chore }} has failed"}

      - alert: CuveeQueriesFailing
        expr: |
          sum(rate(cuvee_queries_seconds_count{outcome=~"timeout|resource_limit|segment_unavailable"}[10m]))
            / sum(rate(cuvee_queries_seconds_count[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a tenth of the queries run into a limit or lack a segment"}

      - alert: CuveeHeapNearlyFull
        expr: jvm_gc_live_data_size_bytes{job=~"cuvee.*"} / jvm_gc_max_data_size_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The heap of {{ $labels.instance }} stays over 90% full"}

      - alert: CuveeFilesNearlyUsedUp
        expr: process_files_open_files{job=~"cuvee.*"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has over 80% of its files open"}

  - name: cuvee-work
    rules:
      - alert: CuveeMergeBehind
        expr: max by (table, level) (cuvee_merge_delay_buckets) > 2
        for: 2h
        labels: {severity: warning}
        annotations: {summary: "Level {{ $labels.level }} of {{ $labels.table }} is {{ $value }} buckets behind"}

      - alert: CuveeNoMinion
        expr: sum by (tag) (cuvee_queue_depth) > 0 unless sum by (tag) (cuvee_slots) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Work waits, and no minion has the tag {{ $labels.tag }}"}

      - alert: CuveeQueueSlow
        expr: max by (type, tag) (cuvee_queue_age_seconds) > 1800
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.type }} has waited over half an hour for a slot"}

      - alert: CuveeAttemptsFailing
        expr: sum by (type) (increase(cuvee_retries_total[30m])) > 10
        labels: {severity: warning}
        annotations: {summary: "Attempts of {{ $labels.type }} keep failing"}

      - alert: CuveeSubtasksFailed
        expr: sum by (type) (increase(cuvee_subtasks_ended_total{outcome=~"task_error|timed_out"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.type }} was given up in the last hour"}

      - alert: CuveeWorkParked
        expr: max by (table) (cuvee_subtasks_parked) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Failed work on {{ $labels.table }} waits for a person"}

      - alert: CuveeSegmentsQuarantined
        expr: max by (table) (cuvee_segments_quarantined) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.table }} has damaged or missing files"}
