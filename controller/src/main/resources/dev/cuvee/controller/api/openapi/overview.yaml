tag: Overview
about: The summaries that the console polls. They stay small however large a table is.

calls:
  GET /overview:
    id: getOverview
    summary: Sum up the cluster
    answer: Overview
  GET /overview/tables:
    id: listTableSummaries
    summary: Sum up each table
    answer: TableSummary[]
  GET /overview/tables/{table}:
    id: getTableOverview
    summary: Show a table's levels, running work and holds
    answer: TableOverview
  GET /overview/tables/{table}/timeline:
    id: getTimeline
    summary: Show the live segments in a window of time
    about: Where a level has too many to draw, those that begin at about the same time are one block.
    parameters: [firstMs, lastMs]
    answer: Timeline
  GET /overview/tables/{table}/segments:
    id: pageSegments
    summary: List a page of the live segments
    parameters: [segmentName, contains, firstMs, lastMs, page]
    answer: SegmentPage
  GET /overview/tasks:
    id: pageTasks
    summary: List a page of the tasks
    parameters: [table, page]
    answer: TaskPage
  GET /overview/tasks/{task}:
    id: getTaskOverview
    summary: Show a task with a page of its subtasks
    parameters: [page]
    answer: TaskOverview
  GET /overview/minions:
    id: listMinions
    summary: List the minions and what they run
    answer: Minion[]

parameters:
  firstMs:
    type: long
    about: The window's first time, in epoch milliseconds
  lastMs:
    type: long
    about: Its last time, which is included
  segmentName:
    name: name
    about: Only the segment of this name
  contains:
    about: Only those whose name contains this
  table:
    about: Only this table's
  page:
    type: int
    about: A page past the last gives the last
    absent: 1

types:
  Overview:
    record: api.console.OverviewRoutes$Status
    notes:
      mayChange: False for a user who may only read
      warning: What an operator has to settle, such as a deep store that another catalog wrote
  TableSummary:
    record: api.console.TableSummaries$Summary
    notes:
      stamp: Changes whenever the live segments or the config do
  TableOverview:
    record: api.console.TableDetails
  HeldSpans:
    record: api.console.TableDetails$Hold
  Timeline:
    record: api.console.Timeline
  SegmentPage:
    record: api.console.Page<api.console.Block>
  TaskPage:
    record: api.console.Page<api.console.WorkViews$Task>
  SubtaskPage:
    record: api.console.Page<api.console.WorkViews$Subtask>
  TaskOverview:
    record: api.console.WorkViews$TaskDetail
  Minion:
    record: api.console.WorkViews$Minion
