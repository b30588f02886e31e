tag: Loading
about: The ways by which rows enter a table. Each call takes effect whole or not at all. See docs/ingestion.md.

calls:
  POST /ingestFromFile:
    id: ingestFromFile
    summary: Load CSV, JSON, Avro or Parquet files
    about: Each file becomes one segment. The form may hold several, or the body may be the file itself.
    parameters: [tableNameWithType, batchConfigMapStr, Pinot-SegmentZKMetadataCustomMapModifier]
    body: FileForm
    bodyAs: multipart/form-data
    example:
      file: |
        viewedAt,page,country,views,slowestMs
        2024-05-06 09:05:00,/home,FR,12,180
        2024-05-06 09:35:00,/home,FR,9,150
        2024-05-06 10:10:00,/docs,JP,7,310
    answer: LoadReport
    statuses:
      404: No table has that name
      409: A file clashes with rows that the table has
      413: The request is over 64 GiB
  POST /v2/segments:
    id: pushSegments
    also: {POST /segments: pushSegmentsV1}
    summary: Push segments
    about: Each is named by its file name. Only Cuvée's segments are taken, as a job builds them or a download gives them.
    parameters: [requiredTableName, tableType, Pinot-SegmentZKMetadataCustomMapModifier]
    body: FileForm
    bodyAs: multipart/form-data
    answer: LoadReport
    statuses:
      404: No table has that name
      409: A segment clashes with rows that the table has
      413: The request is over 64 GiB
  POST /v2/segments/batch:
    id: pushSegmentArchive
    summary: Push a zip archive of segments
    parameters: [requiredTableName, segmentCount, replace, tableType, Pinot-SegmentZKMetadataCustomMapModifier]
    body: file
    bodyAs: application/zip
    answer: LoadReport
    statuses:
      404: No table has that name
      409: A segment clashes with rows that the table has, or lies across an end of the interval
      413: The request is over 64 GiB

parameters:
  tableNameWithType:
    required: true
    about: The table
    example: pageViews_OFFLINE
  batchConfigMapStr:
    about: A JSON object with `inputFormat`, `recordReader.prop.*` and `segmentNameGenerator.*`
  requiredTableName:
    name: tableName
    required: true
    about: The table
    example: pageViews
  tableType:
    type: OFFLINE|
    about: All tables are `OFFLINE`
  segmentCount:
    name: count
    required: true
    type: int
    about: How many segments the archive holds, which shows whether it is whole
    example: 1
  replace:
    about: An interval such as `2024-05-06/2024-05-07`, all of whose rows go in the same commit
  Pinot-SegmentZKMetadataCustomMapModifier:
    header: true
    about: '`{"mapModifyMode": "UPDATE", "map": {"shouldNotMerge": "true"}}` keeps the segments from being merged'

types:
  FileForm:
    fields:
      file: file
  LoadReport:
    record: work.load.LoadReport
    notes:
      segments: One for each file that had rows, in the order in which they were sent
  LoadedSegment:
    record: work.load.LoadReport$Segment
    notes:
      outcome: One of `added`, `replaced`, `unchanged`, `expired` and `staged`
