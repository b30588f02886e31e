tag: Undo
about: Taking tasks back, and what a segment was made from. See docs/undo.md.

calls:
  POST /tasks/task/{task}/undo:
    id: undoTask
    summary: Take a finished task back
    about: Its inputs return and its outputs go. Its times are then held, so that no task merges them again. A compaction is also known by its Druid id.
    parameters: [dryRun, cascade, partial]
    answer: UndoReport
    statuses:
      409: It cannot be undone, and nothing has changed
    failures:
      409: UndoRefusal,ApiError
  GET /tables/{table}/holds:
    id: listHolds
    summary: List the times that undone tasks hold
    parameters: [type]
    answer: HoldList
  DELETE /tables/{table}/holds:
    id: releaseHolds
    summary: Let held times be merged again
    about: The answer lists the holds that have ended.
    parameters: [heldTask, type]
    answer: HoldList
  GET /segments/{table}/{segment}/history:
    id: getSegmentHistory
    summary: Show what a segment was made from, back to its source files
    parameters: [offset, limit, type]
    answer: SegmentHistory

parameters:
  dryRun:
    type: boolean
    about: Tells what would happen, and changes nothing
    absent: false
    example: true
  cascade:
    type: boolean
    about: Also undoes the later tasks that consumed its outputs
    absent: false
  partial:
    type: boolean
    about: Undoes the subtasks that can be undone, even if others cannot
    absent: false
  heldTask:
    name: task
    about: Only the hold of this task. By default, all
  offset:
    type: long
    about: The `nextOffset` of the page before
    absent: 0
  limit:
    type: int
    about: The inputs on a page, up to 10,000
    absent: 1000

types:
  UndoReport:
    record: upkeep.undo.UndoReport
    notes:
      outcome: Only `UNDONE` has changed anything
      laterTasks: Those that consumed its outputs, directly or not, newest first
      kept: Some of the `keptCount` subtasks that cannot be undone
  UndoRefusal:
    record: api.repair.UndoRoutes$Refusal
  HoldList:
    record: api.repair.UndoRoutes$HoldList
  SegmentHistory:
    record: upkeep.undo.SegmentHistory
    notes:
      source: The file that the segment itself was loaded from, if it was
      steps: From the last one back
      nextOffset: Null on the last page
  HistoryStep:
    about: One replacement of segments. An outside writer's has no task, subtask or receipt.
    record: upkeep.undo.SegmentHistory$Replacement
  Source:
    record: upkeep.undo.SegmentHistory$LoadedFile
  HistoryInput:
    record: upkeep.undo.SegmentHistory$Input
    notes:
      madeBy: The id of the step that made it. Null if it was loaded
