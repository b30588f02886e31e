tag: Automatic compaction
about: Keeps a table compacted to a spec, through the calls of Druid's coordinator and overlord. See docs/auto-compaction.md.

calls:
  GET /druid/coordinator/v1/config/compaction:
    id: listAutoCompactions
    summary: List the configs, with the capacity
    answer: AutoCompactionsAndCapacity
  POST /druid/coordinator/v1/config/compaction:
    id: saveAutoCompaction
    summary: Add or replace a config
    about: It is checked against its table, if that exists.
    parameters: [X-Druid-Author, X-Druid-Comment]
    body: AutoCompaction
  GET /druid/coordinator/v1/config/compaction/{table}:
    id: getAutoCompaction
    also:
      GET /druid/indexer/v1/compaction/config/datasources/{table}: getDataSourceConfig
    summary: Show a table's config, with its defaults
    answer: AutoCompaction
  DELETE /druid/coordinator/v1/config/compaction/{table}:
    id: deleteAutoCompaction
    summary: Delete a table's config
    about: Its history stays, and open tasks run on.
  GET /druid/coordinator/v1/config/compaction/{table}/history:
    id: getAutoCompactionHistory
    summary: List a table's last 20 configs, newest first
    about: As in Druid, the list is empty for a name that never had a config.
    parameters: [interval, count]
    answer: AutoCompactionRevision[]
    statuses:
      404: ""
  POST /druid/coordinator/v1/config/compaction/taskslots:
    id: setCompactionSlots
    summary: Set the capacity
    parameters: [ratio, max]
  GET /druid/coordinator/v1/compaction/progress:
    id: getAutoCompactionProgress
    summary: Count the bytes that await compaction
    parameters: [requiredDataSource]
    answer: AutoCompactionProgress
    statuses:
      404: The table has no config
  GET /druid/coordinator/v1/compaction/status:
    id: getAutoCompactionStatus
    summary: Count what awaits compaction, is compacted and is skipped
    parameters: [dataSource]
    answer: AutoCompactionStatuses
    statuses:
      404: The table has no config
  GET /druid/indexer/v1/compaction/config/datasources:
    id: listDataSourceConfigs
    summary: List the configs
    answer: AutoCompactions
  POST /druid/indexer/v1/compaction/config/datasources/{table}:
    id: saveDataSourceConfig
    summary: Add or replace a table's config
    parameters: [X-Druid-Author, X-Druid-Comment]
    body: AutoCompaction
    answer: Success
  DELETE /druid/indexer/v1/compaction/config/datasources/{table}:
    id: deleteDataSourceConfig
    summary: Delete a table's config
    answer: Success
  GET /druid/indexer/v1/compaction/config/datasources/{table}/history:
    id: getDataSourceConfigHistory
    summary: List a table's last 20 configs, newest first
    about: As in Druid, the list is empty for a name that never had a config.
    parameters: [interval, count]
    answer: AutoCompactionHistory
    statuses:
      404: ""
  GET /druid/indexer/v1/compaction/config/cluster:
    id: getCompactionCapacity
    summary: Show the capacity and the policy
    answer: CompactionCapacity
  POST /druid/indexer/v1/compaction/config/cluster:
    id: setCompactionCapacity
    summary: Set the capacity and the policy
    about: An absent key keeps its value.
    body: CompactionCapacity
    answer: Success

parameters:
  X-Druid-Author:
    header: true
    about: Who makes the change, for the history
  X-Druid-Comment:
    header: true
    about: Why, for the history
  interval:
    about: Only those saved in an interval such as `2024-05-06/2024-05-07`
  count:
    type: long
    about: At most this many
  ratio:
    type: number
    about: The share of all minions' slots, from 0 to 1
    example: 0.5
  max:
    type: int
    about: The most open automatic tasks
  dataSource:
    about: Only this table
  requiredDataSource:
    name: dataSource
    required: true
    about: The table
    example: pageViews

types:
  AutoCompaction:
    about: It also takes the specs of a compaction. docs/auto-compaction.md has all the keys.
    fields:
      dataSource: string The table
      skipOffsetFromLatest?: string An ISO 8601 period, back from the end of the newest chunk, that is left alone
      inputSegmentSizeBytes?: long A larger chunk is left alone
      granularitySpec?: any{}
    others: any
    example:
      dataSource: pageViews
      skipOffsetFromLatest: PT6H
      granularitySpec: {segmentGranularity: day, queryGranularity: hour, rollup: true}
  AutoCompactions:
    fields:
      compactionConfigs: AutoCompaction[]
  AutoCompactionsAndCapacity:
    fields:
      compactionConfigs: AutoCompaction[]
      compactionTaskSlotRatio: number
      maxCompactionTaskSlots: int
      compactionPolicy: CompactionPolicy
  CompactionCapacity:
    fields:
      compactionTaskSlotRatio?: number The share of all minions' slots
      maxCompactionTaskSlots?: int
      compactionPolicy?: CompactionPolicy
    example: {compactionTaskSlotRatio: 0.5}
  CompactionPolicy:
    fields:
      type?: newestSegmentFirst|
      priorityDatasource?: string? The table that goes before the others
  AutoCompactionHistory:
    fields:
      entries: AutoCompactionRevision[]
  AutoCompactionRevision:
    fields:
      globalConfig: CompactionCapacity
      compactionConfig: AutoCompaction
      auditInfo: AuditInfo
      auditTime: string
  AuditInfo:
    fields:
      author: string
      comment: string
      ip: string The caller's address, as the controller that was called saw it
  AutoCompactionProgress:
    fields:
      remainingSegmentSize: long
  AutoCompactionStatuses:
    fields:
      latestStatus: AutoCompactionStatus[]
  AutoCompactionStatus:
    fields:
      dataSource: string
      scheduleStatus: RUNNING|NOT_ENABLED
      bytesAwaitingCompaction: long
      segmentCountAwaitingCompaction: long
      intervalCountAwaitingCompaction: int
      bytesCompacted: long
      segmentCountCompacted: long
      intervalCountCompacted: int
      bytesSkipped: long
      segmentCountSkipped: long
      intervalCountSkipped: int
      message?: string Why a chunk failed or is held, or the config does not suit the table
  Success:
    fields:
      success: boolean
