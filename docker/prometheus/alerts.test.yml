# Run with: promtool test rules alerts.test.yml

rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a standby is no leader, but a quick failover is no alarm
    interval: 1m
    input_series:
      - {series: 'cuvee_leader{instance="a"}', values: 1x4 0x30}
      - {series: 'cuvee_leader{instance="b"}', values: 0x5 1x4 0x20}
    alert_rule_test:
      - {eval_time: 6m, alertname: CuveeNoLeader, exp_alerts: []}
      - eval_time: 13m
        alertname: CuveeNoLeader
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller leads"}

  - name: no controller answers at all
    interval: 1m
    input_series:
      - {series: 'up{job="cuvee-controller",instance="a"}', values: 0x10}
      - {series: 'up{job="other",instance="b"}', values: 0x10}
    alert_rule_test:
      - eval_time: 2m
        alertname: CuveeNoLeader
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller leads"}
      - {eval_time: 4m, alertname: CuveeProcessDown, exp_alerts: []}
      - eval_time: 6m
        alertname: CuveeProcessDown
        exp_alerts:
          - exp_labels: {severity: warning, job: cuvee-controller, instance: a}
            exp_annotations: {summary: "a does not answer"}

  - name: one failover is not flapping
    interval: 1m
    input_series:
      - {series: 'cuvee_leader_terms_total{instance="a"}', values: 1x40 2+1x10}
      - {series: 'cuvee_leader_terms_total{instance="b"}', values: 0x20 1x30}
    alert_rule_test:
      - {eval_time: 35m, alertname: CuveeLeaderFlapping, exp_alerts: []}
      - eval_time: 50m
        alertname: CuveeLeaderFlapping
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The lead has changed more than three times in half an hour"}

  - name: a ZooKeeper server leaves the quorum
    interval: 1m
    input_series:
      - {series: 'cuvee_zookeeper_serving{instance="a"}', values: 1x10}
      - {series: 'cuvee_zookeeper_serving{instance="b"}', values: 1 0x10}
    alert_rule_test:
      - {eval_time: 2m, alertname: CuveeZooKeeperNotServing, exp_alerts: []}
      - eval_time: 4m
        alertname: CuveeZooKeeperNotServing
        exp_alerts:
          - exp_labels: {severity: critical, instance: b}
            exp_annotations: {summary: "b is in no quorum"}

  - name: commits become slow
    interval: 1m
    input_series:
      - {series: 'cuvee_commit_seconds_bucket{le="2.5"}', values: 0+10x30 300x30}
      - {series: 'cuvee_commit_seconds_bucket{le="10.0"}', values: 0+10x60}
      - {series: 'cuvee_commit_seconds_bucket{le="+Inf"}', values: 0+10x60}
    alert_rule_test:
      - {eval_time: 30m, alertname: CuveeCommitsSlow, exp_alerts: []}
      - eval_time: 55m
        alertname: CuveeCommitsSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A tenth of the commits take over 2.5 s"}

  - name: retention fails once
    interval: 1m
    input_series:
      - {series: 'cuvee_periodic_run_seconds_count{chore="RetentionManager",outcome="ok"}', values: 0+1x20}
      - {series: 'cuvee_periodic_run_seconds_count{chore="RetentionManager",outcome="failed"}', values: 0x10 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: CuveeChoreFailing, exp_alerts: []}
      - eval_time: 12m
        alertname: CuveeChoreFailing
        exp_alerts:
          - exp_labels: {severity: warning, chore: RetentionManager}
            exp_annotations: {summary: "A run of RetentionManager has failed"}

  - name: a caller's bad SQL is no alarm, but time-outs are
    interval: 1m
    input_series:
      - {series: 'cuvee_queries_seconds_count{outcome="sql_parsing"}', values: 0+5x60}
      - {series: 'cuvee_queries_seconds_count{outcome="timeout"}', values: 0x30 0+5x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: CuveeQueriesFailing, exp_alerts: []}
      - eval_time: 50m
        alertname: CuveeQueriesFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over a tenth of the queries run into a limit or lack a segment"}

  - name: a process runs out of heap and files
    interval: 1m
    input_series:
      - {series: 'jvm_gc_live_data_size_bytes{job="cuvee",instance="a"}', values: 50x20 95x20}
      - {series: 'jvm_gc_max_data_size_bytes{job="cuvee",instance="a"}', values: 100x40}
      - {series: 'process_files_open_files{job="cuvee",instance="a"}', values: 50x20 95x20}
      - {series: 'process_files_max_files{job="cuvee",instance="a"}', values: 100x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: CuveeHeapNearlyFull, exp_alerts: []}
      - {eval_time: 20m, alertname: CuveeFilesNearlyUsedUp, exp_alerts: []}
      - eval_time: 40m
        alertname: CuveeHeapNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning, job: cuvee, instance: a}
            exp_annotations: {summary: "The heap of a stays over 90% full"}
      - eval_time: 40m
        alertname: CuveeFilesNearlyUsedUp
        exp_alerts:
          - exp_labels: {severity: warning, job: cuvee, instance: a}
            exp_annotations: {summary: "a has over 80% of its files open"}

  - name: a backlog that the next timed run clears is no alarm, and one that outlasts a leader is
    interval: 1m
    input_series:
      - {series: 'cuvee_merge_delay_buckets{table="loaded",level="day",instance="a"}', values: 30x60 0x70}
      - {series: 'cuvee_merge_delay_buckets{table="stuck",level="day",instance="a"}', values: 5x60 stale}
      - {series: 'cuvee_merge_delay_buckets{table="stuck",level="day",instance="b"}', values: _x61 5x70}
    alert_rule_test:
      - {eval_time: 110m, alertname: CuveeMergeBehind, exp_alerts: []}
      - eval_time: 125m
        alertname: CuveeMergeBehind
        exp_alerts:
          - exp_labels: {severity: warning, table: stuck, level: day}
            exp_annotations: {summary: "Level day of stuck is 5 buckets behind"}

  - name: busy minions are not missing ones
    interval: 1m
    input_series:
      - {series: 'cuvee_queue_depth{type="PurgeTask",tag="busy"}', values: 9x40}
      - {series: 'cuvee_queue_depth{type="PurgeTask",tag="gone"}', values: 9x40}
      - {series: 'cuvee_queue_depth{type="PurgeTask",tag="idle"}', values: 0x40}
      - {series: 'cuvee_slots{tag="busy",state="used"}', values: 2x40}
      - {series: 'cuvee_slots{tag="busy",state="free"}', values: 0x40}
      - {series: 'cuvee_slots{tag="gone",state="free"}', values: 0x40}
      - {series: 'cuvee_queue_age_seconds{type="PurgeTask",tag="busy"}', values: 0+60x40}
    alert_rule_test:
      - eval_time: 6m
        alertname: CuveeNoMinion
        exp_alerts:
          - exp_labels: {severity: critical, tag: gone}
            exp_annotations: {summary: "Work waits, and no minion has the tag gone"}
      - {eval_time: 29m, alertname: CuveeQueueSlow, exp_alerts: []}
      - eval_time: 32m
        alertname: CuveeQueueSlow
        exp_alerts:
          - exp_labels: {severity: warning, type: PurgeTask, tag: busy}
            exp_annotations: {summary: "A PurgeTask has waited over half an hour for a slot"}

  - name: attempts fail, and in the end a subtask does
    interval: 1m
    input_series:
      - {series: 'cuvee_retries_total{type="PurgeTask"}', values: 0x10 2x10 3+2x10}
      - {series: 'cuvee_subtasks_ended_total{type="PurgeTask",outcome="dropped"}', values: 0+1x30}
      - {series: 'cuvee_subtasks_ended_total{type="PurgeTask",outcome="task_error"}', values: 0x25 1x5}
    alert_rule_test:
      - {eval_time: 20m, alertname: CuveeAttemptsFailing, exp_alerts: []}
      - {eval_time: 20m, alertname: CuveeSubtasksFailed, exp_alerts: []}
      - eval_time: 30m
        alertname: CuveeAttemptsFailing
        exp_alerts:
          - exp_labels: {severity: warning, type: PurgeTask}
            exp_annotations: {summary: "Attempts of PurgeTask keep failing"}
      - eval_time: 30m
        alertname: CuveeSubtasksFailed
        exp_alerts:
          - exp_labels: {severity: warning, type: PurgeTask}
            exp_annotations: {summary: "A PurgeTask was given up in the last hour"}

  - name: only the table in trouble is named
    interval: 1m
    input_series:
      - {series: 'cuvee_subtasks_parked{table="good"}', values: 0x70}
      - {series: 'cuvee_subtasks_parked{table="bad"}', values: 1x70}
      - {series: 'cuvee_segments_quarantined{table="good"}', values: 0x70}
      - {series: 'cuvee_segments_quarantined{table="bad"}', values: 1x70}
    alert_rule_test:
      - eval_time: 1m
        alertname: CuveeSegmentsQuarantined
        exp_alerts:
          - exp_labels: {severity: critical, table: bad}
            exp_annotations: {summary: "bad has damaged or missing files"}
      - {eval_time: 50m, alertname: CuveeWorkParked, exp_alerts: []}
      - eval_time: 65m
        alertname: CuveeWorkParked
        exp_alerts:
          - exp_labels: {severity: warning, table: bad}
            exp_annotations: {summary: "Failed work on bad waits for a person"}
