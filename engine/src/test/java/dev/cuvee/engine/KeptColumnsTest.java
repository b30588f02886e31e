package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.select;
import static dev.cuvee.engine.Merges.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.MetricTotals;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.sketch.DistinctSketch;
import dev.cuvee.format.sketch.PercentileSketch;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The helper columns that a rollup writes to keep answers, and their proof. */
final class KeptColumnsTest {
  private static final String FIELDS =
      "'dimensionFieldSpecs':[{'name':'k','dataType':'INT'},{'name':'who','dataType':'STRING'}],"
          + "'metricFieldSpecs':[{'name':'m','dataType':'LONG'}]";
  private static final String HOURLY =
      "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1h','keepAnswers':'true',"
          + "'percentiles':'m','distinct':'who'";

  private Merges merges;

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    merges = new Merges(folder);
  }

  @Test
  void aHelperIsNullWhereTheRowImpliesIt() throws Exception {
    MergeSpec spec = spec(FIELDS, HOURLY);
    Path loaded =
        merges.segment(
            spec,
            List.of(
                row(1, "a", 5L, 0),
                row(2, "a", 2L, 0),
                row(2, "b", 3L, 1),
                row(3, null, 4L, 0),
                row(3, null, null, 1),
                row(4, null, null, 0)));

    assertThat(
            select(
                "k, who, m, \"$rows\", \"m$count\", \"m$min\", \"m$max\", \"m$percentiles\" IS NULL, \"who$distinct\" IS NULL",
                merges.merge(spec, List.of(loaded))))
        .containsExactly(
            row(1L, null, 5L, null, null, null, null, 1L, 0L),
            row(2L, null, 5L, 2L, null, 2L, 3L, 0L, 0L),
            row(3L, null, 4L, 2L, 1L, null, null, 1L, 1L),
            row(4L, null, null, null, null, null, null, 1L, 1L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum", "min", "max", "lastWithTime"})
  void spilledAndRepeatedRollupsAgreeWithDuckDb(String aggregation) throws Exception {
    MergeSpec spec = spec(FIELDS, HOURLY + ",'m.aggregationType':'" + aggregation + "'");
    Random random = new Random(1);
    List<Path> loaded = new ArrayList<>();
    List<Path> stored = new ArrayList<>();
    for (int round = 0; round < 2; round++) {
      for (int segment = 0; segment < 3; segment++) {
        List<List<Object>> rows =
            IntStream.range(0, 15_000)
                .mapToObj(
                    i ->
                        row(
                            random.nextInt(20_000),
                            "u" + i,
                            i % 5 == 0 ? null : random.nextLong(-9, 99),
                            i))
                .toList();
        loaded.add(merges.segment(spec, rows));
        stored.add(loaded.get(loaded.size() - 1));
      }
      try (LocalMerge local = new LocalMerge(MergeEngine.DEFAULT, 8 << 20, 2)) {
        stored =
            new ArrayList<>(
                local.merge(spec, stored, Files.createTempDirectory(merges.folder(), "out")));
      }
    }

    String kept =
        "k, coalesce(\"$rows\", 1), coalesce(\"m$count\", if(m IS NULL, 0, coalesce(\"$rows\", 1))),"
            + " coalesce(\"m$sum\", m), coalesce(\"m$min\", m), coalesce(\"m$max\", m)";
    try (Duck duck = new Duck()) {
      assertThat(
              duck.rows(
                  "SELECT %s FROM %s ORDER BY k"
                      .formatted(
                          kept.replace("\"m$" + aggregation + "\"", "m"), Duck.scan(stored))))
          .isEqualTo(
              duck.rows(
                  "SELECT k, count(*), count(m), sum(m)::BIGINT, min(m), max(m) FROM %s GROUP BY k ORDER BY k"
                      .formatted(Duck.scan(loaded))));
    }
  }

  @Test
  void sketchesOfManyValuesAreWithinTheirBounds() throws Exception {
    MergeSpec spec = spec(FIELDS, HOURLY);
    int users = 120_000;
    List<Path> halves = new ArrayList<>();
    for (int first : new int[] {0, users / 3}) {
      List<List<Object>> rows =
          IntStream.range(first, first + 2 * users / 3)
              .mapToObj(i -> row(1, "u" + i, (long) i, 0))
              .toList();
      halves.addAll(merges.merge(spec, List.of(merges.segment(spec, rows))));
    }

    Path whole = merges.merge(spec, halves).get(0);

    assertThat(DistinctSketch.estimateOf(onlyValue(whole, "who$distinct")))
        .isCloseTo(users, withinPercentage(2));
    PercentileSketch percentiles = new PercentileSketch();
    percentiles.addSketch(onlyValue(whole, "m$percentiles"));
    assertThat(percentiles.count()).isEqualTo(160_000);
    assertThat(percentiles.valueAt(1_000)).isCloseTo(1_000, withinPercentage(0.5));
    assertThat(percentiles.valueAt(80_000)).isCloseTo(60_000, withinPercentage(0.5));
  }

  @ParameterizedTest
  @ValueSource(strings = {"$rows", "m$count", "m$min", "m$max", "m$percentiles", "who$distinct"})
  void theProofRefusesAHelperThatIsWrongOrMissing(String helper) throws Exception {
    MergeSpec spec = spec(FIELDS, HOURLY);
    Path first = merges.segment(spec, List.of(row(1, "a", 2L, 0), row(1, "b", 3L, 1)));
    List<Path> inputs = new ArrayList<>(merges.merge(spec, List.of(first)));
    inputs.add(merges.segment(spec, List.of(row(1, "c", null, 2))));
    List<Ledger> in = List.of(ledger(inputs.get(0)), ledger(inputs.get(1)));
    Ledger out = ledger(merges.merge(spec, inputs).get(0));
    BigDecimal nine = BigDecimal.valueOf(9);

    for (MetricTotals wrong :
        List.of(new MetricTotals(0, nine, nine, nine, null), MetricTotals.ofNulls(1))) {
      Map<String, MetricTotals> totals = new HashMap<>(out.metrics());
      totals.put(helper, wrong);
      assertThatThrownBy(
              () ->
                  LedgerCheck.verify(
                      spec, in, List.of(new Ledger(1, totals)), MergeReport.folded(1)))
          .hasMessageContaining(helper);
    }
  }

  private static Ledger ledger(Path segment) throws IOException {
    return SegmentReader.open(segment).summary().ledger();
  }

  private static byte[] onlyValue(Path segment, String column) throws IOException {
    StoredChunk chunk = SegmentReader.open(segment).rowGroups().get(0).chunk(column);
    ColumnVector values = new ColumnVector(chunk.info().column());
    chunk.read(values);
    return values.getBytes(0);
  }
}
