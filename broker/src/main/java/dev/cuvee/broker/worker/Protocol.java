package dev.cuvee.broker.worker;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.SegmentRanges;
import dev.cuvee.broker.sql.Select;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.view.TableView;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a broker and its worker say over the worker's standard streams, as one line of JSON each: a
 * {@link Setup}, then a {@link Reply} for every {@link Request}.
 */
final class Protocol {
  private static final ObjectMapper JSON =
      JsonMapper.builder().visibility(PropertyAccessor.IS_GETTER, Visibility.NONE).build();

  record Setup(String segmentFolder, String spillFolder, QueryLimits limits) {}

  /** One of: a text to check, segments to rule out, or a checked statement to run. */
  record Request(@Nullable String check, @Nullable Prune prune, @Nullable Run run) {}

  record Prune(Select select, SegmentRanges bounds) {}

  record Run(Select select, List<TableView> views, String resultFile) {}

  record Reply(
      @Nullable Select checked,
      List<Integer> skippable,
      long rows,
      @Nullable Moved moved,
      @Nullable Failure failure) {}

  record Moved(String sql, List<String> notes) {}

  record Failure(QueryError error, String detail) {}

  private Protocol() {}

  static void send(Object message, OutputStream out) throws IOException {
    out.write(JSON.writeValueAsBytes(message));
    out.write('\n');
    out.flush();
  }

  static <T> T receive(Class<T> type, BufferedReader in) throws IOException {
    String line = in.readLine();
    if (line == null) {
      throw new EOFException("the other process has ended");
    }
    return JSON.readValue(line, type);
  }
}
