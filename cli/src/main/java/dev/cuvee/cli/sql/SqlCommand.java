package dev.cuvee.cli.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.output.TextTable;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee sql}. */
@Command(
    name = "sql",
    description = "Run a query.",
    footer = {"%nExample:", "  cuvee sql 'select country, sum(amount) from sales group by 1'"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class SqlCommand extends ClientCommand {
  /** The query is valid, but ran out of memory or time, or a segment cannot be read. */
  private static final Set<Integer> EXECUTION_ERROR_CODES = Set.of(245, 250, 305);

  @Parameters(paramLabel = "QUERY", description = "One SELECT.")
  String query;

  @Option(
      names = "--align-time-bounds",
      description =
          "Move a time bound that lies inside a rolled-up step to its border, rather than refuse.")
  boolean alignsTimeBounds;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException {
    ObjectNode request = JsonNodeFactory.instance.objectNode().put("sql", query);
    if (alignsTimeBounds) {
      request.put("queryOptions", "alignTimeBounds=true");
    }
    JsonNode answer = rest().post("/sql", request);
    JsonNode fault = answer.at("/exceptions/0/message");
    if (!fault.isMissingNode()) {
      throw EXECUTION_ERROR_CODES.contains(answer.at("/exceptions/0/errorCode").asInt())
          ? new IllegalStateException(fault.asText())
          : new InvalidInputException(rest().withTableHint(fault.asText()));
    }
    JsonNode result = answer.path("resultTable");
    TextTable table =
        new TextTable(
            result.at("/dataSchema/columnNames").valueStream().map(JsonNode::asText).toList());
    result.path("rows").forEach(row -> table.addAll(row.valueStream().toList()));
    table.printTo(out);
    out.flush();
    answer.path("notes").forEach(note -> output.note(note.asText()));
    return answer;
  }
}
