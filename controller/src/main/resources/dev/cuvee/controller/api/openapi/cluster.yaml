tag: Cluster
about: The cluster's processes, its stored configs and its backups.

calls:
  GET /health:
    id: getHealth
    summary: Tell whether this controller can serve
    answer: string
    answerAs: text/plain
    statuses:
      200: It leads, or knows the leader
      503: No controller leads
  GET /version:
    id: getVersion
    summary: Show this controller's release
    answer: string{}
  GET /metrics:
    id: getMetrics
    summary: Show this controller's meters, in Prometheus's format
    answer: string
    answerAs: text/plain
  GET /openapi.json:
    id: getDescription
    summary: Get this description
    answer: any{}
  GET /instances:
    id: listInstances
    summary: List the controllers, the brokers and the connected minions
    answer: InstanceNames
  GET /instances/{instance}:
    id: getInstance
    summary: Show a controller, a broker or a minion
    answer: Instance
  GET /cluster/configs:
    id: getClusterConfigs
    summary: Show the stored configs
    answer: string{}
  POST /cluster/configs:
    id: setClusterConfigs
    summary: Store configs
    about: docs/tasks.md lists the limits that can be set. Other keys are stored, with no effect.
    body: string{}
    example: {MergeRollupTask.timeoutMs: "600000"}
    answer: Status
  DELETE /cluster/configs/{key}:
    id: deleteClusterConfig
    summary: Delete a stored config
    answer: Status
  POST /cluster/backup:
    id: backUp
    summary: Download a backup of the catalog
    answer: file
    answerAs: application/gzip
  POST /cluster/restore:
    id: restore
    summary: Restore a lost catalog, or some tables of it
    about: The body is a file from `POST /cluster/backup`, unless `newest` is set.
    parameters: [newest, restoredTable]
    bodyOptional: true
    body: file
    bodyAs: application/gzip
    answer: RestoreReport
    statuses:
      409: The cluster has such a table already, or the deep store has no backup or none of its files
  POST /cluster/adopt:
    id: adoptStore
    summary: Go on in a deep store that another catalog wrote, without restoring it
    about: Retention deletes nothing in such a store until it is restored or adopted.
    answer: Status

parameters:
  newest:
    type: boolean
    about: Take the deep store's newest backup and the changes since
    absent: false
  restoredTable:
    name: table
    about: Restore only this table. It may be repeated
  "{instance}":
    about: A name from the list of instances
  "{key}":
    about: The config's key
    example: MergeRollupTask.timeoutMs

types:
  ApiError:
    record: dev.cuvee.proto.security.ApiRules$ErrorBody
    notes:
      code: The HTTP status
      error: The cause, in words
  Status:
    record: api.rest.Requests$Status
  InstanceNames:
    fields:
      instances: string[]
  Instance:
    fields:
      instanceName: string
      hostName?: string Of a controller or a broker, as is `port`
      port?: int
      tags?: string[] Of a minion, as are `taskTypes` and `slots`
      taskTypes?: string[]
      slots?: int
  RestoreReport:
    record: state.backup.Restore$Report
    notes:
      unnamedFiles: How many files the backup does not know. They are set aside
      missingFiles: How many live segments were left out, since their files are gone
      notes: What could not be settled, and what to do about it
