tag: Queries
about: SQL, which the controller passes on to a broker. See docs/sql.md.

calls:
  POST /sql:
    id: query
    summary: Run a query
    about: As in Pinot, a query that fails is a 200 with an entry in `exceptions`.
    body: Query
    answer: QueryAnswer
    statuses:
      400: The request has no `sql`, or is not JSON
      503: No broker answers
    failures:
      400: QueryAnswer
  GET /sql:
    id: queryByGet
    summary: Run a query that is in the URL
    parameters: [sql, queryOptions]
    answer: QueryAnswer
    statuses:
      400: The request has no `sql`
      503: No broker answers
    failures:
      400: QueryAnswer
  GET /tables/livebrokers:
    id: listLiveBrokers
    summary: List the brokers of each table
    about: Every broker serves every table.
    answer: LiveBroker[]{}

parameters:
  sql:
    required: true
    about: One `SELECT`, in DuckDB's dialect
    example: select count(*) from pageViews
  queryOptions:
    about: As in the body of `POST /sql`
    example: alignTimeBounds=true

types:
  Query:
    fields:
      sql: string One `SELECT`, in DuckDB's dialect
      queryOptions?: string With `alignTimeBounds=true`, a time bound inside a rolled-up step is moved to its border. See docs/rollups.md
    example:
      sql: select page, sum(views) from pageViews group by 1 order by 1
  QueryAnswer:
    fields:
      resultTable?: ResultTable Absent if the query failed
      exceptions: QueryError[]
      notes?: string[] A sentence for each time bound that was moved
      numRowsResultSet: long
      partialResult: boolean
      numGroupsLimitReached: boolean
      timeUsedMs: long
      requestId: string
      brokerId: string
      traceInfo: any{}
      tablesQueried?: string[]
      totalDocs?: long
      numServersQueried?: int
      numServersResponded?: int
      numSegmentsQueried?: int
      numSegmentsProcessed?: int
      numSegmentsPrunedByBroker?: int
  ResultTable:
    fields:
      dataSchema: DataSchema
      rows: any[][]
  DataSchema:
    fields:
      columnNames: string[]
      columnDataTypes: string[]
  QueryError:
    fields:
      errorCode: int
      message: string
  LiveBroker:
    record: api.query.QueryRoutes$LiveBroker
