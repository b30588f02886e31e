package dev.cuvee.broker.syntax;

import java.sql.SQLException;
import java.util.regex.Pattern;

/** A query's failure, in words for the person who sent it. */
public final class QueryException extends Exception {
  private static final long serialVersionUID = 1;

  // DuckDB's driver gives neither error codes nor SQL states.
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("^Binder Error: (Referenced column |.* does not have a column named )");

  private final QueryError error;
  private final String detail;

  public QueryException(QueryError error, String detail) {
    super(error.label() + ": " + detail);
    this.error = error;
    this.detail = detail;
  }

  public static QueryException of(SQLException failure) {
    String message = String.valueOf(failure.getMessage()).split("\n\n", 2)[0];
    if (message.startsWith("Out of Memory Error")) {
      return new QueryException(
          QueryError.RESOURCE_LIMIT,
          "the query needs more than broker.query.memoryMb and broker.query.spillMb allow");
    }
    QueryError error = QueryError.EXECUTION;
    if (UNKNOWN_COLUMN.matcher(message).find()) {
      error = QueryError.UNKNOWN_COLUMN;
    } else if (message.startsWith("Binder Error") || message.startsWith("Catalog Error")) {
      error = QueryError.VALIDATION;
    }
    return new QueryException(error, message.replace('\n', ' '));
  }

  public QueryError error() {
    return error;
  }

  /** The message without the error's name. */
  public String detail() {
    return detail;
  }
}
