package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.select;
import static dev.cuvee.engine.Merges.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.partition.PartitionFunction;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Valid merges at the edges of their types: extreme doubles, columns of nulls, widened keys. */
final class EdgeValuesTest {
  private static final String CONCAT = "'l.mergeType':'concat'";
  private static final String HOURLY = "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1h'";

  private Merges merges;

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    merges = new Merges(folder);
  }

  private static String fields(String keyType, String metricType) {
    return "'dimensionFieldSpecs':[{'name':'k','dataType':'%s'}],".formatted(keyType)
        + "'metricFieldSpecs':[{'name':'m','dataType':'%s'}]".formatted(metricType);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.MAX_VALUE, -Double.MAX_VALUE, Double.MIN_VALUE})
  void theLedgerAcceptsTheLargestAndSmallestDoubles(double value) throws Exception {
    for (String settings : List.of(CONCAT, HOURLY)) {
      MergeSpec spec = spec(fields("INT", "DOUBLE"), settings);
      List<Path> inputs = new ArrayList<>();
      for (int key = 0; key < 3; key++) {
        inputs.add(merges.segment(spec, List.of(row(key, value, 0))));
      }

      assertThat(select("m", merges.merge(spec, inputs))).hasSize(3).containsOnly(row(value));
    }
  }

  @Test
  void aSegmentWithAnInfinityInOneRowGroupCanBeRead() throws Exception {
    MergeSpec spec = spec(fields("INT", "DOUBLE"), CONCAT);
    List<List<Object>> columns =
        List.of(row(1, 2), row(Double.POSITIVE_INFINITY, 0.125), row(0, 1));
    Path file = RandomTable.write(merges.folder().resolve("in"), spec.storedSchema(), columns, 1);

    assertThat(select("m", merges.merge(spec, List.of(file))))
        .containsExactly(row(Double.POSITIVE_INFINITY), row(0.125));
  }

  @Test
  void aSketchOfAColumnOfNullsIsNull() throws Exception {
    MergeSpec spec =
        Merges.filling(
            spec(fields("STRING", "BYTES"), CONCAT + ",'m.aggregationType':'distinctCountHLL'"),
            "m",
            "k");
    Path input = merges.segment(spec, List.of(row(null, null, 0), row(null, null, 1)));

    assertThat(select("t, m", merges.merge(spec, List.of(input))))
        .containsExactly(row(0L, null), row(1L, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"firstWithTime", "lastWithTime"})
  void aValueFilledInAfterARollupHasItsRowsTime(String aggregation) throws Exception {
    MergeSpec plain =
        spec(fields("LONG", "LONG"), HOURLY + ",'m.aggregationType':'" + aggregation + "'");
    List<Path> rolled =
        merges.merge(plain, List.of(merges.segment(plain, List.of(row(7, null, 5), row(8, 1, 6)))));

    List<Path> filled = merges.merge(Merges.filling(plain, "m", "k"), rolled);

    assertThat(select("k, m, \"m$time\"", filled))
        .containsExactly(row(7L, 7L, 0.0), row(8L, 1L, 6.0));
  }

  @Test
  void aFilledValueIsNeverLostToANullOfTheSameKey() throws Exception {
    String fields =
        "'dimensionFieldSpecs':[],'metricFieldSpecs':[{'name':'x','dataType':'LONG'},"
            + "{'name':'m','dataType':'LONG'}]";
    MergeSpec plain = spec(fields, HOURLY + ",'m.aggregationType':'lastWithTime'");
    Path early = merges.segment(plain, List.of(row(7, null, 5)));
    Path rolled = merges.merge(plain, List.of(early)).get(0);
    Path late = merges.segment(plain, List.of(row(null, null, 6)));
    MergeSpec filling = Merges.filling(plain, "m", "x");

    assertThat(select("m", merges.merge(filling, List.of(rolled, late)))).containsExactly(row(7L));
  }

  @Test
  void smallSegmentsTakeTheirOwnStringsFromALargeDictionary() throws Exception {
    MergeSpec spec = spec(fields("STRING", "LONG"), "'l.maxNumRecordsPerSegment':'10'");
    List<List<Object>> rows =
        IntStream.range(0, 1_200)
            .mapToObj(i -> row(i % 7 == 0 ? null : "k" + i / 3, i, i))
            .toList();
    List<Path> input = List.of(merges.segment(spec, rows));

    assertThat(select("k, m", merges.merge(spec, input))).isEqualTo(select("k, m", input));
  }

  @Test
  void aWidenedPartitionColumnIsPartitionedAnew() throws Exception {
    // The keys share a partition as INTs, but "4" and "4.0" hash apart.
    Partitioning by = new Partitioning("k", "Murmur", 4, Map.of());
    List<List<Object>> rows = new ArrayList<>();
    for (int key = 0; rows.size() < 20; key++) {
      if (PartitionFunction.of("Murmur", 4, Map.of()).partition("" + key) == 0) {
        rows.add(row(key, 1, 0));
      }
    }
    Path input = merges.segment(partitioned("INT", by), rows);

    assertThat(merges.merge(partitioned("DOUBLE", by), List.of(input)))
        .allSatisfy(output -> assertThat(partitionsOf(output)).containsKey(by.key()));
  }

  private static Map<String, Integer> partitionsOf(Path segment) throws IOException {
    return SegmentReader.open(segment).summary().partitions();
  }

  private static MergeSpec partitioned(String keyType, Partitioning by) {
    MergeSpec plain = spec(fields(keyType, "LONG"), CONCAT);
    return plain.with(OutputLayout.ONE_SEGMENT.withPartitions(List.of(by)));
  }
}
