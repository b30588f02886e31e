package dev.cuvee.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * {@code /query/sql}, in Pinot's shape. As there, a query that fails is a 200 with {@code
 * exceptions}, which is where Pinot's clients look.
 */
final class QueryEndpoint implements Handler {
  private static final String OK = "ok";

  /** Pinot's options are KEY=VALUE pairs between semicolons. Its own only tune its servers. */
  private static final Pattern ALIGN_TIME_BOUNDS =
      Pattern.compile("(?i)(^|;)\\s*alignTimeBounds\\s*=\\s*true\\s*(;|$)");

  private final ObjectMapper json = new ObjectMapper();
  private final AtomicLong requestIds = new AtomicLong();
  private final Queries queries;
  private final String host;
  private final Duration timeout;
  private final MeterProvider<Timer> timers;

  QueryEndpoint(Queries queries, String host, Duration timeout, MeterRegistry meters) {
    this.queries = queries;
    this.host = host;
    this.timeout = timeout;
    timers =
        Timer.builder("cuvee.queries")
            .description("Queries that were answered or refused")
            .withRegistry(meters);
    // Prometheus sees no increase in a series that is born at 1.
    var unused = timers.withTag("outcome", OK);
    for (QueryError error : QueryError.values()) {
      unused = timers.withTag("outcome", outcomeOf(error));
    }
  }

  @Override
  public void handle(Context http) throws IOException, InterruptedException {
    Deadline deadline = new Deadline(timeout);
    http.contentType(ContentType.APPLICATION_JSON);
    String outcome = OK;
    try (Answer answer = answer(http, deadline)) {
      send(answer, envelope(http, deadline), http.outputStream());
    } catch (QueryException e) {
      outcome = outcomeOf(e.error());
      ObjectNode body = envelope(http, deadline).put("partialResult", true);
      body.withArrayProperty("exceptions")
          .addObject()
          .put("message", e.getMessage())
          .put("errorCode", e.error().code());
      http.status(e.error() == QueryError.JSON_PARSING ? HttpStatus.BAD_REQUEST : HttpStatus.OK);
      http.result(json.writeValueAsBytes(body));
    }
    timers.withTag("outcome", outcome).record(deadline.elapsed());
  }

  private static String outcomeOf(QueryError error) {
    return error.name().toLowerCase(Locale.ROOT);
  }

  private Answer answer(Context http, Deadline deadline)
      throws IOException, QueryException, InterruptedException {
    String sql = http.queryParam("sql");
    String options = http.queryParam("queryOptions");
    if (http.method().equals(HandlerType.POST)) {
      try {
        JsonNode body = json.readTree(http.bodyAsBytes());
        sql = body.path("sql").textValue();
        options = body.path("queryOptions").textValue();
      } catch (JsonProcessingException e) {
        throw new QueryException(
            QueryError.JSON_PARSING, "send {\"sql\": \"...\"}: " + e.getOriginalMessage());
      }
    }
    if (sql == null) {
      throw new QueryException(QueryError.JSON_PARSING, "the request has no text named 'sql'");
    }
    return queries.answer(
        sql, options != null && ALIGN_TIME_BOUNDS.matcher(options).find(), deadline);
  }

  private ObjectNode envelope(Context http, Deadline deadline) {
    ObjectNode body =
        json.createObjectNode().put("numRowsResultSet", 0).put("partialResult", false);
    body.putArray("exceptions");
    body.put("numGroupsLimitReached", false)
        .put("timeUsedMs", deadline.elapsed().toMillis())
        .put("requestId", Long.toString(requestIds.incrementAndGet()))
        .put("brokerId", "Broker_" + host + "_" + http.req().getLocalPort())
        .putObject("traceInfo");
    return body;
  }

  private void send(Answer answer, ObjectNode envelope, OutputStream out) throws IOException {
    envelope
        .put("numRowsResultSet", answer.rows())
        .put("totalDocs", answer.totalRows())
        .put("numServersQueried", 1)
        .put("numServersResponded", 1)
        .put("numSegmentsQueried", answer.segments())
        .put("numSegmentsProcessed", answer.segmentsRead())
        .put("numSegmentsPrunedByBroker", answer.segments() - answer.segmentsRead());
    if (!answer.notes().isEmpty()) {
      answer.notes().forEach(envelope.putArray("notes")::add);
    }
    answer.tables().forEach(envelope.putArray("tablesQueried")::add);
    out.write("{\"resultTable\":".getBytes(UTF_8));
    Files.copy(answer.resultTable(), out);
    // The envelope's fields go on in the same object.
    byte[] rest = json.writeValueAsBytes(envelope);
    rest[0] = ',';
    out.write(rest);
  }
}
