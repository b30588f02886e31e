tag: Segments
about: A table's segments. Each is one Parquet file.

calls:
  GET /tables/{table}/snapshot:
    id: getSnapshot
    summary: List the live segments at one version
    about: They are in time order. Together they hold each row once, so any Parquet reader can read the table from them.
    parameters: [type]
    answer: Snapshot
  GET /segments/{table}:
    id: listSegments
    summary: List the segments' names
    parameters: [excludeReplacedSegments, startTimestamp, endTimestamp, excludeOverlapping, type]
    answer: SegmentNames[]
  DELETE /segments/{table}:
    id: deleteSegments
    summary: Delete some segments, or all
    about: Those that are named go all together or not at all. Without `segments`, every segment goes.
    parameters: [requiredType, segments]
    answer: Status
    statuses:
      409: One was replaced, or belongs to a replacement in progress
  GET /segments/{table}/metadata:
    id: listSegmentMetadata
    summary: Show each segment's metadata, by name
    parameters: [type]
    answer: SegmentMetadata{}
  GET /segments/{table}/crc:
    id: listSegmentCrcs
    summary: Show each segment's CRC-32C, by name
    parameters: [type]
    answer: string{}
  GET /segments/{table}/lineage:
    id: getLineage
    summary: Show which segments replaced which
    about: As in Pinot, the body is empty before the table's first merge.
    parameters: [requiredType]
    answer: Lineage
  GET /segments/{table}/{segment}:
    id: downloadSegment
    also:
      HEAD /segments/{table}/{segment}: checkSegment
    summary: Download a segment's Parquet file
    about: The name may also be that of a file in a snapshot, even once it is in the trash.
    parameters: [Range, type]
    answer: file
    answerAs: application/octet-stream
    statuses:
      206: The range that was asked for
      416: The range lies outside the file
  DELETE /segments/{table}/{segment}:
    id: deleteSegment
    summary: Delete a live segment
    parameters: [type]
    answer: Status
    statuses:
      409: It was replaced, or belongs to a replacement in progress
  GET /segments/{table}/{segment}/metadata:
    id: getSegmentMetadata
    summary: Show a segment's metadata
    parameters: [type]
    answer: SegmentMetadata
  POST /segments/{table}/startReplaceSegments:
    id: startReplacement
    summary: Begin to swap segments atomically
    about: Upload each target under its announced name, and then end the replacement. Sources must be live, and targets must not.
    parameters: [forceCleanup, type]
    body: Replacement
    example: {segmentsFrom: [], segmentsTo: [corrected]}
    answer: StartedReplacement
    statuses:
      409: It shares a segment with a replacement in progress
  POST /segments/{table}/endReplaceSegments:
    id: endReplacement
    summary: Show a replacement's targets and hide its sources
    about: A body keeps only the targets that it names. A repeat is harmless.
    parameters: [segmentLineageEntryId, type]
    body: Replacement
    bodyOptional: true
    example: {segmentsTo: [corrected]}
    statuses:
      409: A source is no longer live, or the replacement was reverted
  POST /segments/{table}/revertReplaceSegments:
    id: revertReplacement
    summary: Delete a replacement's targets and show its sources again
    about: It works until retention has moved the sources. It takes back a merge too, under the rules of an undo.
    parameters: [segmentLineageEntryId, forceRevert, type]
    statuses:
      409: It cannot be taken back

parameters:
  "{segment}":
    about: The segment's name
  requiredType:
    name: type
    required: true
    type: OFFLINE|REALTIME
    about: All tables are `OFFLINE`
    example: OFFLINE
  segments:
    type: string[]
    about: The segments' names
  excludeReplacedSegments:
    type: boolean
    about: Leaves out a merge's inputs, which are otherwise listed until retention runs
    absent: false
  startTimestamp:
    type: long
    about: Keeps the segments that overlap the range from here, in epoch milliseconds
  endTimestamp:
    type: long
    about: The end of that range, which is excluded
  excludeOverlapping:
    type: boolean
    about: Keeps only the segments that lie within the range
    absent: false
  Range:
    header: true
    about: One range of bytes, such as `bytes=0-3`
  forceCleanup:
    type: boolean
    about: Reverts the replacements in progress that share a segment with this one
    absent: false
  forceRevert:
    type: boolean
    about: Allows reverting a replacement that is in progress
    absent: false
  segmentLineageEntryId:
    required: true
    about: What the start call answered

types:
  Snapshot:
    record: api.segments.SegmentViews$Snapshot
    notes:
      savedRows: The inputs less the outputs of the table's tasks
  SnapshotSegment:
    record: api.segments.SegmentViews$SnapshotSegment
    notes:
      uri: Good until retention moves the file to the trash
      downloadUrl: Names the same file, and works until it is purged
      startTimeMs: Null for a table without a time column
      level: Empty unless a merge level wrote the segment
      needsUpgrade: Its file has an older format or other field ids, or lacks a default or a DOUBLE that the schema now has
  SegmentNames:
    fields:
      OFFLINE: string[]
  SegmentMetadata:
    about: Pinot's keys. The times are absent for a table without a time column.
    fields:
      segment.start.time?: string In epoch milliseconds
      segment.end.time?: string
      segment.time.unit?: string
      segment.start.time.raw?: string In the time column's format
      segment.end.time.raw?: string
      segment.total.docs: string The rows
      segment.size.in.bytes: string
      segment.creation.time: string
      segment.push.time: string
      segment.index.version: string
      segment.crc: string
      segment.data.crc: string
      segment.download.url: string
      custom.map: string A JSON object, which has the merge level
  Lineage:
    record: api.segments.SegmentViews$Lineage
    notes:
      lineageEntries: By id, oldest first
  LineageEntry:
    record: api.segments.SegmentViews$Entry
  Replacement:
    fields:
      segmentsFrom?: string[] The sources
      segmentsTo?: string[] The targets
  StartedReplacement:
    fields:
      segmentLineageEntryId: string
