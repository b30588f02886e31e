package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.filter.ColumnFacts;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.filter.SqlFilter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random SQL conditions delete what they delete in DuckDB, whatever the statistics skip. */
final class RewriteTest {
  private static final MergeSpec SPEC =
      Merges.spec(
          "'dimensionFieldSpecs':[{'name':'s','dataType':'STRING'},{'name':'n','dataType':'INT'},"
              + "{'name':'f','dataType':'FLOAT'},{'name':'b','dataType':'BOOLEAN'},"
              + "{'name':'d','dataType':'BIG_DECIMAL'},"
              + "{'name':'tags','dataType':'STRING','singleValueField':false}],"
              + "'metricFieldSpecs':[{'name':'m','dataType':'LONG'}]",
          "'l.mergeType':'concat'");
  private static final List<String> LEAVES =
      """
      s = 'it''s'; s <> 'a'; s < 'b'; 'é' <= s; s in ('', 'z'); s not in ('a'); s like '_t%'
      s not like '!_' escape '!'; s is null; n is not null; n = 2; n >= 2.5; -1 < n; n in (0, 9)
      n not between 0 and 2; f = 0.1; f > 0; f in (0, 0.5); f <= -0.5; b; b = false; b is not true
      d = 1.5; d < 0; d in (-2); tags is null; m > 50; t between 3000 and 30000; false
      """
          .lines()
          .flatMap(line -> Arrays.stream(line.split("; ", -1)))
          .toList();

  @TempDir Path folder;
  private final ExecutorService workers = Executors.newFixedThreadPool(2);
  private final List<Path> files = new ArrayList<>();
  private final List<SegmentReader> segments = new ArrayList<>();

  /** Each segment has one or two values of each column, so its statistics often decide. */
  @BeforeEach
  void writeSegments() throws IOException {
    List<List<Object>> choices =
        List.of(
            row(null, "", "a", "it's", "_", "z", "é"),
            row(null, -1, 0, 2, 9),
            row(null, (double) 0.1f, 0.5, 0.0, -0.5),
            row(null, 0, 1),
            row(null, new BigDecimal("1.5"), new BigDecimal("-2")),
            row(null, List.of("x"), List.of("x", "y")),
            row(null, 1, 50, 99));
    Random random = new Random(1);
    for (long time = 0; files.size() < 8; ) {
      List<List<Object>> few =
          choices.stream().map(all -> row(any(random, all), any(random, all))).toList();
      List<List<Object>> rows = new ArrayList<>();
      for (int count = random.nextBoolean() ? 3 : 20; count > 0; count--, time += 1000) {
        List<Object> row = new ArrayList<>();
        few.forEach(values -> row.add(any(random, values)));
        row.add(time);
        rows.add(row);
      }
      files.add(new Merges(folder).segment(SPEC, rows));
      segments.add(SegmentReader.open(files.get(files.size() - 1)));
    }
  }

  @AfterEach
  void stopWorkers() {
    workers.shutdown();
  }

  @Test
  void keepsTheOtherRowsAsTheyWere() throws Exception {
    Random random = new Random(2);
    List<String> conditions = new ArrayList<>(LEAVES);
    for (int i = 0; i < 30; i++) {
      conditions.add(condition(random, 2));
    }
    try (Duck duck = new Duck()) {
      for (String where : conditions) {
        List<Path> after = purge(where);
        String select = "SELECT s, n, f, b, d, tags::VARCHAR, m, t FROM ";
        assertThat(after.isEmpty() ? List.of() : duck.rows(select + Duck.scan(after)))
            .as(where)
            .isEqualTo(duck.rows(select + Duck.scan(files) + " WHERE (" + where + ") IS NOT TRUE"));
      }
    }
  }

  @Test
  void statisticsSpareTheReading() {
    StoredRowGroup first = segments.get(0).rowGroups().get(0);
    for (String where :
        List.of("t > 1000000", "n in (50, 60) or s = 'zz'", "not t >= 0", "t is null")) {
      RowFilter kept = keeping(where).rowFilter().orElseThrow();
      assertThat(
              kept.matchesAll(
                  column -> ColumnFacts.ofStatistics(column, first.chunk(column.name()).info())))
          .as(where)
          .isTrue();
    }
  }

  private static String condition(Random random, int depth) {
    if (depth == 0) {
      return any(random, LEAVES);
    }
    String form =
        any(random, List.of("%s AND %s", "%s OR %s", "NOT (%s OR %s)", "NOT %s AND (%s)"));
    return form.formatted(condition(random, depth - 1), condition(random, depth - 1));
  }

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static MergeSpec keeping(String where) {
    String kept =
        SqlFilter.allBut(SqlFilter.translate("where", where, SPEC.storedSchema())).toString();
    return SPEC.with(RowChanges.NONE.withFilter(kept));
  }

  /** The files that hold the table afterwards, in order. */
  private List<Path> purge(String where) throws IOException {
    Context context =
        new Context(Files.createTempDirectory(folder, "out"), workers, new ArrayList<>());
    List<Integer> counts =
        Rewrite.examine(keeping(where), segments, context).write().outputsByInput();
    List<Path> after = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      if (counts.get(i) == RewriteReport.UNCHANGED) {
        after.add(files.get(i));
      } else if (counts.get(i) > 0) {
        Path output = context.outputs.remove(0);
        assertThat(SegmentReader.open(output).summary().rows())
            .isLessThan(segments.get(i).summary().rows());
        after.add(output);
      }
    }
    return after;
  }

  private record Context(Path scratchDir, ExecutorService workers, List<Path> outputs)
      implements MergeContext {
    @Override
    public long memoryBudgetBytes() {
      return 1 << 26;
    }

    @Override
    public int parallelism() {
      return 2;
    }

    @Override
    public void addOutput(Path file) {
      outputs.add(file);
    }
  }
}
