tag: Quarantine
about: Segments whose files are damaged or missing, and subtasks that failed for good. See docs/quarantine.md.

calls:
  GET /tables/{table}/quarantine:
    id: getQuarantine
    summary: List the unreadable segments and the parked subtasks
    answer: Quarantine
  POST /tables/{table}/quarantine/retry:
    id: retryQuarantined
    summary: Release the segments whose files are good again
    about: Without a body it takes all, and resumes parked work too.
    body: ChosenSegments
    bodyOptional: true
    answer: Retried
    statuses:
      404: No table, or no quarantined segment, has that name
      503: No controller leads, or the deep store cannot be read
  POST /tables/{table}/quarantine/drop:
    id: dropQuarantined
    summary: Delete quarantined segments, with their rows
    about: Without a body it takes all.
    body: ChosenSegments
    bodyOptional: true
    answer: Dropped
    statuses:
      404: No table, or no quarantined segment, has that name
  POST /tables/{table}/verify:
    id: verifyTable
    summary: Read a table's next files against the catalog
    about: It quarantines bad files and releases good ones. Repeat it until `next` is null.
    parameters: [after]
    answer: Verification
    statuses:
      503: No controller leads, or the deep store cannot be read

parameters:
  after:
    about: The `next` of the step before

types:
  ChosenSegments:
    fields:
      segments: string[]
    example: {segments: [corrected]}
  Quarantine:
    record: api.repair.QuarantineView
  QuarantinedSegment:
    record: api.repair.QuarantineView$Segment
    notes:
      location: Where a good copy belongs
      source: The file that it was loaded from. Null if it was merged
  ParkedSubtask:
    record: api.repair.QuarantineView$Parked
    notes:
      resumable: False for an ad hoc task, which has to be submitted again
  Retried:
    record: api.repair.QuarantineRoutes$Retried
    notes:
      tasks: Those that were begun for parked work
      obstacles: Why parked work was not resumed
  Dropped:
    record: api.repair.QuarantineRoutes$Dropped
  Verification:
    record: upkeep.quarantine.Verification
    notes:
      remainingBytes: Of the files that later steps will read
  FileProblem:
    record: upkeep.quarantine.Verification$Problem
    notes:
      quarantined: False if the file may be good, and only could not be read
