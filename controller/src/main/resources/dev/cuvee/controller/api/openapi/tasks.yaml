tag: Tasks
about: A task is all the work that follows from one call, and a subtask replaces some segments of one table. See docs/tasks.md.

calls:
  POST /tasks/schedule:
    id: scheduleTasks
    summary: Start one task for all that is due
    parameters: [taskType, tableName, minionInstanceTag, type]
    answer: ScheduledTasks
    statuses:
      404: No table or task type has that name
      409: No task began, because a queue is stopped or no minion has the tag
      500: No task began, because planning failed
  POST /tasks/preview:
    id: previewTask
    summary: Tell what a task would merge and lose
    about: >-
      Without a body it previews the stored config. The body may be a table config, the keys of one task type,
      `{"taskConfigs": {...}}` or a compaction spec. See docs/preview.md.
    parameters: [requiredTableName, previewedType]
    body: any{}
    bodyOptional: true
    example:
      1day.bucketTimePeriod: 1d
      1day.mergeType: rollup
      1day.roundBucketTimePeriod: 1d
      slowestMs.aggregationType: max
    answer: Preview
    statuses:
      404: No table or task type has that name
      409: The table's state does not allow that task
      429: Too many other previews are waiting
  POST /tasks/execute:
    id: executeTask
    summary: Start an ad hoc task for one table
    about: The answer has the task's name under the table's, or is empty if nothing is due.
    body: AdHocTask
    answer: string{}
    statuses:
      404: No table or task type has that name
      409: The task's name is in use, the queue is stopped or no minion has the tag
      500: Planning failed
  GET /tasks/tasktypes:
    id: listTaskTypes
    summary: List the installed task types
    answer: string[]
  GET /tasks/task/{task}/state:
    id: getTaskState
    summary: Show a task's state
    answer: NOT_STARTED|IN_PROGRESS|STOPPED|COMPLETED|FAILED|TIMED_OUT|ABORTED
  GET /tasks/task/{task}/debug:
    id: getTaskDetails
    summary: Show a task's times, counts and subtasks
    parameters: [verbosity]
    answer: TaskDetails
  GET /tasks/task/{task}/config:
    id: getTaskConfigs
    summary: List the configs of a task's subtasks
    answer: SubtaskConfig[]
  GET /tasks/task/{task}/runtime/config:
    id: getTaskLimits
    summary: Show the limits that apply to a task
    answer: string{}
  POST /tasks/task/{task}/cancel:
    id: cancelTask
    also:
      PUT /tasks/task/{task}/cancel: cancelTaskByPut
    summary: Abort a task's open subtasks
    answer: Status
  DELETE /tasks/task/{task}:
    id: deleteTask
    summary: Stop a task and forget it
    answer: Status
  GET /tasks/subtask/{task}/state:
    id: getSubtaskStates
    summary: Show the state of each subtask
    parameters: [subtaskNames]
    answer: string{}
  GET /tasks/subtask/{task}/config:
    id: getSubtaskConfigs
    summary: Show the config of each subtask
    parameters: [subtaskNames]
    answer: SubtaskConfig{}
  GET /tasks/subtask/{task}/progress:
    id: getSubtaskProgress
    summary: Show the progress of each subtask
    about: A running subtask has a list with its latest event, and any other a sentence.
    parameters: [subtaskNames]
    answer: SubtaskProgress
  GET /tasks/{type}/tasks:
    id: listTasks
    summary: List a type's tasks, oldest first
    answer: string[]
  GET /tasks/{type}/taskstates:
    id: listTaskStates
    summary: Show the state of each task of a type
    answer: string{}
  GET /tasks/{type}/taskcounts:
    id: listTaskCounts
    summary: Count the subtasks of each task of a type
    answer: SubtaskCounts{}
  GET /tasks/{type}/debug:
    id: listTaskDetails
    summary: Show the details of each task of a type
    parameters: [verbosity]
    answer: TaskDetails{}
  GET /tasks/{type}/state:
    id: getQueueState
    summary: Show whether a type's queue is stopped
    answer: IN_PROGRESS|STOPPED
  PUT /tasks/{type}/stop:
    id: stopQueue
    summary: Stop a type's queue
    answer: Status
  PUT /tasks/{type}/resume:
    id: resumeQueue
    summary: Resume a type's queue
    answer: Status
  PUT /tasks/{type}/cleanup:
    id: cleanUpTasks
    summary: Forget a type's finished tasks
    answer: Status
  DELETE /tasks/{type}:
    id: deleteTasks
    summary: Stop and forget all tasks of a type
    answer: Status
  GET /tasks/{type}/{table}/state:
    id: listTableTaskStates
    summary: Show the state of each of a table's tasks
    answer: string{}
  GET /tasks/{type}/{table}/debug:
    id: listTableTaskDetails
    summary: Show the details of each of a table's tasks
    parameters: [verbosity]
    answer: TaskDetails{}
  GET /tasks/{type}/{table}/metadata:
    id: getWatermarks
    summary: Show a table's watermarks
    answer: Watermarks
  DELETE /tasks/{type}/{table}/metadata:
    id: deleteWatermarks
    summary: Remove a table's watermarks until the next schedule call
    answer: Status
  GET /tasks/generator/{table}/{type}/debug:
    id: getGeneratorDetails
    summary: Tell what is due in a table, and why the rest waits
    answer: GeneratorDetails[]
  GET /periodictask/names:
    id: listPeriodicTasks
    summary: List the controller's recurring chores
    answer: string[]
  POST /periodictask/run:
    id: runPeriodicTask
    also: {GET /periodictask/run: runPeriodicTaskByGet}
    summary: Run a recurring chore now
    about: The answer comes when the run is over.
    parameters: [taskname, tableName, type]
    answer: PeriodicRun
    statuses:
      404: No chore or table has that name

parameters:
  "{task}":
    about: The task's name, which begins with `Task_`
  "{type}":
    about: The task type
    example: MergeRollupTask
  taskType:
    about: Only this type. By default, all
    example: MergeRollupTask
  tableName:
    about: Only this table. By default, all
    example: pageViews
  minionInstanceTag:
    about: Runs the task on the minions with this tag
  previewedType:
    name: taskType
    about: By default `MergeRollupTask`, or `CompactionTask` if the body has a `dataSource`
  verbosity:
    type: int
    about: Above 0, completed subtasks are listed too
    absent: 0
  subtaskNames:
    about: Only these subtasks, separated by commas
  taskname:
    required: true
    about: >-
      `PinotTaskManager` is a timed run of all task types, `RetentionManager` expires and cleans up,
      and `CompactSegments` searches for chunks to compact
    example: RetentionManager

types:
  ScheduledTasks:
    about: Each task type's key has the name of its new task, which is empty if nothing is due.
    fields:
      generationErrors: string The tables for which planning failed
      schedulingErrors: string Why a task could not begin
    others: string
  AdHocTask:
    fields:
      taskType: string
      tableName: string
      taskName?: string
      taskConfigs?: string{} Settings for this task alone
    example: {taskType: MergeRollupTask, tableName: pageViews}
  Preview:
    record: advice.preview.Preview
    notes:
      inputSegments: The live segments that the task would take. Each counts once, however many levels it passes
      estimatedOutputRows: The estimates are null for a task type that does not merge
      exact: Whether `estimatedOutputRows` is a count
      losses: For each level that loses detail
      questions: What becomes of queries that touch the merged rows
      buckets: The first 1,000 of `bucketCount`
      waiting: The stretches of buckets that would still need a merge. The first 1,000 of `waitingCount`
      notes: How far the figures hold
  Questions:
    record: advice.preview.Questions
    notes:
      answered: The kinds of query that give what the loaded rows would
      refused: Those that get an error. Only a table with `keepAnswers` refuses any
      changed: Those that give another answer than before, and no error
  TaskDetails:
    record: api.tasks.TaskViews$Debug
  SubtaskCounts:
    record: api.tasks.TaskViews$Counts
  SubtaskConfig:
    record: api.tasks.TaskViews$Config
  SubtaskProgress:
    others: ProgressEvent[],string
  ProgressEvent:
    record: api.tasks.TaskViews$ProgressEvent
  Watermarks:
    about: Empty before the first schedule call.
    fields:
      id?: string The table
      simpleFields?: string{} Under `watermarkMs_LEVEL`, each level's watermark
      mapFields?: any{}
      listFields?: any{}
  GeneratorDetails:
    record: api.tasks.GeneratorView
    notes:
      mostRecentSuccessRunTS: Of the last five schedule calls under this leader
      subtasksDue: What a timed run would find now
      passedOver: The reason for each bucket that is not due
      parked: Why each subtask failed whose work the timed runs pass over
  PeriodicRun:
    fields:
      taskId: string
      isSuccessful: boolean
