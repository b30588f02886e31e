package dev.cuvee.broker.syntax;

/** Why a query has no answer, with Pinot's code and name for it. */
public enum QueryError {
  JSON_PARSING(100, "JsonParsingError"),
  SQL_PARSING(150, "SQLParsingError"),
  TABLE_DOES_NOT_EXIST(190, "TableDoesNotExistError"),
  EXECUTION(200, "QueryExecutionError"),
  RESOURCE_LIMIT(245, "ServerResourceLimitExceededError"),
  TIMEOUT(250, "ExecutionTimeoutError"),
  SEGMENT_UNAVAILABLE(305, "BrokerSegmentUnavailableError"),
  VALIDATION(700, "QueryValidationError"),
  UNKNOWN_COLUMN(710, "UnknownColumnError");

  private final int code;
  private final String label;

  QueryError(int code, String label) {
    this.code = code;
    this.label = label;
  }

  public int code() {
    return code;
  }

  public String label() {
    return label;
  }
}
