tag: Tables
about: Schemas and table configs, in Pinot's JSON. A table uses the schema of its own name.

calls:
  POST /attachments:
    id: attachTables
    summary: Attach a table of an Iceberg REST catalog, or each one of a namespace
    about: Attaching a table again replaces its settings, and deleting it only detaches it. See docs/iceberg-tables.md.
    body: AttachOrder
    answer: Attached
    statuses:
      409: A table or a schema that is not attached has the name
      502: The other catalog, or its files, could not be read
  GET /schemas:
    id: listSchemas
    summary: List the schemas
    answer: string[]
  POST /schemas:
    id: addSchema
    summary: Add a schema, or change it
    about: The schema may also be the one part of a multipart form.
    parameters: [override]
    body: TableSchema
    answer: Saved
    statuses:
      409: It exists and `override` is false, or another schema's name differs only in letter case
  POST /schemas/validate:
    id: validateSchema
    summary: Check a schema without saving it
    about: The answer is the schema as it would be saved, with its `unrecognizedProperties`.
    body: TableSchema
    answer: TableSchema
    statuses:
      409: Another schema's name differs only in letter case
  GET /schemas/{name}:
    id: getSchema
    summary: Show a schema
    answer: TableSchema
  PUT /schemas/{name}:
    id: updateSchema
    summary: Change a schema
    about: It may gain fields and widen numbers. No field can be dropped.
    body: TableSchema
    answer: Saved
  DELETE /schemas/{name}:
    id: deleteSchema
    summary: Delete a schema
    answer: Status
    statuses:
      409: A table uses it
  GET /tables:
    id: listTables
    summary: List the tables
    parameters: [type]
    answer: TableNames
  POST /tables:
    id: addTable
    summary: Add a table
    about: Its schema must exist.
    body: TableConfig
    answer: Saved
    statuses:
      409: The table exists
  POST /tables/validate:
    id: validateTable
    summary: Check a table config without saving it
    body: TableConfig
    answer: ShownTable
  GET /tables/{table}:
    id: getTable
    summary: Show a table's config
    about: Secrets are masked. A config that is sent back with a mask keeps the stored value.
    parameters: [type]
    answer: ShownTable
  PUT /tables/{table}:
    id: updateTable
    summary: Change a table's config
    parameters: [type]
    body: TableConfig
    answer: Saved
  DELETE /tables/{table}:
    id: deleteTable
    summary: Delete a table
    about: Its files move to the trash, and its schema stays.
    parameters: [type]
    answer: Status
  GET /tables/{table}/schema:
    id: getTableSchema
    summary: Show a table's schema
    parameters: [type]
    answer: TableSchema
  GET /tables/{table}/health:
    id: getTableHealth
    summary: Get advice on the size of a table's segments, and on keeping answers
    parameters: [targetRows, type]
    answer: TableHealth
  GET /tableConfigs:
    id: listTableConfigs
    summary: List the tables, as a plain list
    answer: string[]
  POST /tableConfigs:
    id: addTableConfigs
    summary: Add a table together with its schema
    about: As in Pinot, a table that exists is a 400.
    body: TableConfigs
    answer: Saved
    statuses:
      409: Another schema's name differs only in letter case
  POST /tableConfigs/validate:
    id: validateTableConfigs
    summary: Check a table and its schema without saving them
    body: TableConfigs
    answer: TableConfigs
    statuses:
      409: Another schema's name differs only in letter case
  GET /tableConfigs/{table}:
    id: getTableConfigs
    summary: Show a table together with its schema
    parameters: [type]
    answer: TableConfigs
  PUT /tableConfigs/{table}:
    id: updateTableConfigs
    summary: Change a table together with its schema
    parameters: [type]
    body: TableConfigs
    answer: Saved
  DELETE /tableConfigs/{table}:
    id: deleteTableConfigs
    summary: Delete a table together with its schema
    parameters: [type]
    answer: Status

parameters:
  "{name}":
    about: The schema's name
    example: pageViews
  "{table}":
    about: The table's name, with or without `_OFFLINE`
    example: pageViews
  type:
    type: OFFLINE|REALTIME
    about: All tables are `OFFLINE`
  override:
    type: boolean
    about: Whether a schema that exists is changed
    absent: true
  targetRows:
    type: long
    about: The rows that a segment should have

types:
  AttachOrder:
    fields:
      name: string The table's name in the cluster. With a namespace, each table is `NAME_TABLE`
      namespace?: string In place of the setting `table`
      settings: string{}
    example:
      name: events
      settings: {uri: "http://localhost:8181", table: db.events}
  Attached:
    record: api.attached.AttachRoutes$Attached
  TableSchema:
    about: docs/configuration.md has all the keys.
    fields:
      schemaName: string Up to 100 ASCII letters, digits, `_` and `-`
      dimensionFieldSpecs?: FieldSpec[]
      metricFieldSpecs?: FieldSpec[]
      dateTimeFieldSpecs?: FieldSpec[]
    others: any
    example:
      schemaName: pageViews
      dimensionFieldSpecs:
        - {name: page, dataType: STRING}
        - {name: country, dataType: STRING}
      metricFieldSpecs:
        - {name: views, dataType: LONG}
        - {name: slowestMs, dataType: INT}
      dateTimeFieldSpecs:
        - {name: viewedAt, dataType: TIMESTAMP, format: TIMESTAMP, granularity: "1:SECONDS"}
  FieldSpec:
    fields:
      name: string
      dataType: INT|LONG|FLOAT|DOUBLE|BIG_DECIMAL|BOOLEAN|TIMESTAMP|DATE|STRING|JSON|BYTES
      singleValueField?: boolean False makes a dimension a list
      defaultNullValue?: any Fills a missing value
      notNull?: boolean
      maxLength?: int
      scale?: int The digits of a `BIG_DECIMAL` after its point
      format?: string Of a date-time field, such as `1:SECONDS:EPOCH`
      granularity?: string
    others: any
  TableConfig:
    about: docs/configuration.md has all the keys.
    fields:
      tableName: string
      tableType?: string
      segmentsConfig?: any{} The time column and the retention
      tableIndexConfig?: any{} The sort order and the partitioning
      ingestionConfig?: any{}
      task?: any{} Under `taskTypeConfigsMap`, the settings of each task type
    others: any
    example:
      tableName: pageViews
      tableType: OFFLINE
      segmentsConfig: {timeColumnName: viewedAt}
      task:
        taskTypeConfigsMap:
          MergeRollupTask:
            1day.mergeType: rollup
            1day.bucketTimePeriod: 1d
            1day.bufferTimePeriod: 1h
            1day.roundBucketTimePeriod: 1h
            slowestMs.aggregationType: max
  TableConfigs:
    fields:
      tableName?: string
      schema: TableSchema
      offline: TableConfig
      unrecognizedProperties?: any{} In the answer to a check
    example:
      tableName: clicks
      schema:
        schemaName: clicks
        metricFieldSpecs:
          - {name: count, dataType: LONG}
        dateTimeFieldSpecs:
          - {name: clickedAt, dataType: TIMESTAMP}
      offline:
        tableName: clicks
        tableType: OFFLINE
        segmentsConfig: {timeColumnName: clickedAt}
  TableNames:
    fields:
      tables: string[]
  ShownTable:
    fields:
      OFFLINE: TableConfig
      unrecognizedProperties?: any{} In the answer to a check
  Saved:
    record: api.rest.Requests$Saved
    notes:
      unrecognizedProperties: The keys that neither Pinot nor Cuvée knows, by their path
  TableHealth:
    record: advice.health.TableHealth
    notes:
      youngSegments: Not judged, as their time is still filling up
      quarantinedSegments: Not judged, as their files cannot be read
      addedKeys: What `config` has under MergeRollupTask and the table has not
      config: The whole table config with the added keys. Null if there are none
  IllSizedRange:
    record: advice.health.TableHealth$Range
