tag: Compaction
about: Druid's `compact` task, which rewrites an interval of a table in a new shape. See docs/compaction.md.

calls:
  POST /druid/indexer/v1/task:
    id: submitCompaction
    summary: Start a compaction
    body: CompactionSpec
    answer: CompactionId
    statuses:
      404: No table has that name
      409: The queue is stopped, or the task could not be planned
  GET /druid/indexer/v1/task/{id}:
    id: getCompaction
    summary: Show a compaction's spec
    answer: CompactionPayload
  GET /druid/indexer/v1/task/{id}/status:
    id: getCompactionStatus
    summary: Show a compaction's status
    answer: CompactionStatusAnswer
  GET /druid/indexer/v1/task/{id}/reports:
    id: getCompactionReports
    summary: Show what a compaction read and published
    about: The one report is `ingestionStatsAndErrors`.
    answer: CompactionReport{}
  GET /druid/indexer/v1/task/{id}/log:
    id: getCompactionLog
    summary: Show a line for each of a compaction's subtasks
    parameters: [logOffset]
    answer: string
    answerAs: text/plain
  POST /druid/indexer/v1/task/{id}/shutdown:
    id: shutDownCompaction
    summary: Stop a compaction
    answer: CompactionId
    statuses:
      404: No unfinished compaction has that id
  POST /druid/indexer/v1/datasources/{dataSource}/shutdownAllTasks:
    id: shutDownCompactions
    summary: Stop all of a table's compactions
    answer: CompactedTable
    statuses:
      404: The table has no unfinished compaction
  POST /druid/indexer/v1/taskStatus:
    id: getCompactionStatuses
    summary: Show the statuses of some compactions, by id
    about: An unknown id is left out.
    body: string[]
    example: [compact_pageViews_1]
    answer: BriefCompactionStatus{}
  GET /druid/indexer/v1/tasks:
    id: listCompactions
    summary: List the compactions, newest first
    parameters: [state, datasource, druidType, maxFinished, createdTimeInterval]
    answer: CompactionStatus[]
  GET /druid/indexer/v1/waitingTasks:
    id: listWaitingCompactions
    also:
      GET /druid/indexer/v1/pendingTasks: listPendingCompactions
      GET /druid/indexer/v1/runningTasks: listRunningCompactions
      GET /druid/indexer/v1/completeTasks: listCompleteCompactions
    summary: List the compactions in this state, newest first
    parameters: [datasource, druidType, maxFinished, createdTimeInterval]
    answer: CompactionStatus[]

parameters:
  "{id}":
    about: The compaction's id
  "{dataSource}":
    about: The table's name
    example: pageViews
  logOffset:
    name: offset
    type: int
    about: The first byte. A negative one counts from the end
    absent: 0
  state:
    type: waiting|pending|running|complete
    about: A `waiting` task waits for segments, and a `pending` one for a minion
  datasource:
    about: Only this table's
  druidType:
    name: type
    about: Only tasks of this type. All have the type `compact`
  maxFinished:
    name: max
    type: int
    about: At most this many of those that are over
  createdTimeInterval:
    about: Of those that are over, only those created in an interval such as `2024-05-06_2024-05-07`

types:
  CompactionSpec:
    about: docs/compaction.md has all the keys.
    fields:
      type: compact|
      id?: string
      dataSource: string The table
      ioConfig?: any{} Under `inputSpec`, the `interval` or the `segments`
      granularitySpec?: any{} The `segmentGranularity`, the `queryGranularity` and `rollup`
      dimensionsSpec?: any{} The dimensions to keep
      metricsSpec?: any{}[]? The metrics to keep. Null keeps all, and an empty list none
      transformSpec?: any{} Under `filter`, the rows to keep
      tuningConfig?: any{} The partitioning
    others: any
    example:
      type: compact
      dataSource: pageViews
      ioConfig:
        type: compact
        inputSpec: {type: interval, interval: 2024-01-01/2025-01-01}
      granularitySpec: {segmentGranularity: day, queryGranularity: hour, rollup: true}
  CompactionId:
    fields:
      task: string
  CompactedTable:
    fields:
      dataSource: string
  CompactionPayload:
    fields:
      task: string
      payload: CompactionSpec
  CompactionStatusAnswer:
    fields:
      task: string
      status: CompactionStatus
  BriefCompactionStatus:
    fields:
      id: string
      status: RUNNING|SUCCESS|FAILED
      duration: long In milliseconds
      errorMsg: string?
      location: any{} A task runs on many minions, and so has no one place
  CompactionStatus:
    fields:
      id: string
      groupId: string
      type: string
      dataSource: string
      createdTime: string
      queueInsertionTime: string
      status: RUNNING|SUCCESS|FAILED
      statusCode: RUNNING|SUCCESS|FAILED A task that is still queued is `RUNNING` too
      runnerStatusCode: WAITING|PENDING|RUNNING|NONE Whether it waits for segments, waits for a minion, runs or is over
      duration: long In milliseconds
      errorMsg: string?
      location: any{}
  CompactionReport:
    fields:
      type: string
      taskId: string
      payload: CompactionFigures
  CompactionFigures:
    fields:
      ingestionState: BUILD_SEGMENTS|COMPLETED
      errorMsg: string?
      segmentsRead: long
      segmentsPublished: long
      rowsRead: long
      rowsPublished: long
      warnings: string[]
      unparseableEvents: any{}
      rowStats: long{}{} Under `buildSegments`, the rows `processed` and `thrownAway`
