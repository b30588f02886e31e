package dev.cuvee.cli.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.ControllerOption;
import dev.cuvee.cli.output.Output;
import dev.cuvee.cli.output.TextTable;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code cuvee sql}. */
@Command(
    name = "sql",
    description = "Run a query.",
    sortOptions = false,
    footer = {"%nExample:", "  cuvee sql 'select country, sum(amount) from sales group by 1'"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class SqlCommand implements Callable<Integer> {
  /** A limit on memory or time was passed, or a segment cannot be read. */
  private static final Set<Integer> FAILURES_OF_GOOD_QUERIES = Set.of(245, 250, 305);

  @Parameters(paramLabel = "QUERY", description = "One SELECT.")
  String query;

  @Mixin ControllerOption controller;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ControllerClient rest = controller.client();
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", query));
    JsonNode fault = answer.at("/exceptions/0/message");
    if (!fault.isMissingNode()) {
      throw FAILURES_OF_GOOD_QUERIES.contains(answer.at("/exceptions/0/errorCode").asInt())
          ? new IllegalStateException(fault.asText())
          : new InvalidInputException(rest.withTableHint(fault.asText()));
    }
    JsonNode result = answer.path("resultTable");
    TextTable table =
        new TextTable(
            result.at("/dataSchema/columnNames").valueStream().map(JsonNode::asText).toList());
    result.path("rows").forEach(row -> table.add(row.valueStream().toList()));
    table.printTo(output.text());
    output.json(answer);
    return 0;
  }
}
