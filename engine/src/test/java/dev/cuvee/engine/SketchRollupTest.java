package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.select;
import static dev.cuvee.engine.Merges.spec;
import static dev.cuvee.engine.RandomTable.HOUR_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.Sketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ten sketches of 200 numbers, each sharing half with the next, go through two levels. */
final class SketchRollupTest {
  private static final String FIELDS = "'metricFieldSpecs':[{'name':'m','dataType':'BYTES'}]";

  private interface Sketcher {
    byte[] of(IntStream numbers) throws IOException;
  }

  @TempDir Path folder;

  private static MergeSpec level(String rounding, String aggregation) {
    return spec(
        FIELDS,
        "'l.mergeType':'rollup','l.roundBucketTimePeriod':'%s','m.aggregationType':'%s'"
            .formatted(rounding, aggregation));
  }

  private byte[] rollUp(String aggregation, Sketcher sketcher) throws Exception {
    List<List<Object>> rows = new ArrayList<>(List.of(row(null, 0), row("", 0)));
    for (int i = 0; i < 10; i++) {
      byte[] sketch = sketcher.of(IntStream.range(100 * i, 100 * i + 200));
      rows.add(row(HexFormat.of().formatHex(sketch), i * HOUR_MS / 3));
    }
    Merges merges = new Merges(folder);
    MergeSpec hourly = level("1h", aggregation);
    List<Path> hours = merges.merge(hourly, List.of(merges.segment(hourly, rows)));
    List<List<Object>> day = select("m", merges.merge(level("1d", aggregation), hours));
    assertThat(day).hasSize(1);
    return HexFormat.of().parseHex((String) day.get(0).get(0));
  }

  private static byte[] hll(IntStream numbers) throws IOException {
    HyperLogLog sketch = new HyperLogLog(8);
    numbers.forEach(sketch::offer);
    return sketch.getBytes();
  }

  @Test
  void hyperLogLogsUniteToTheSketchOfAllValues() throws Exception {
    assertThat(rollUp("distinctCountHLL", SketchRollupTest::hll))
        .isEqualTo(hll(IntStream.range(0, 1100)));
  }

  @Test
  void thetaSketchesCountEachValueOnce() throws Exception {
    byte[] union =
        rollUp(
            "distinctCountThetaSketch",
            numbers -> {
              UpdateSketch sketch = UpdateSketch.builder().build();
              numbers.asLongStream().forEach(sketch::update);
              return sketch.compact().toByteArray();
            });

    assertThat(Sketch.wrap(Memory.wrap(union)).getEstimate()).isEqualTo(1100);
  }

  @Test
  void quantileSketchesKeepEveryValuesWeight() throws Exception {
    byte[] bytes =
        rollUp(
            "percentileKLL",
            numbers -> {
              KllDoublesSketch sketch = KllDoublesSketch.newHeapInstance();
              numbers.asDoubleStream().forEach(sketch::update);
              return sketch.toByteArray();
            });

    KllDoublesSketch merged = KllDoublesSketch.heapify(Memory.wrap(bytes));
    assertThat(merged.getN()).isEqualTo(2000);
    assertThat(merged.getQuantile(0.5)).isCloseTo(550, within(50.0));
  }

  @Test
  void pinotsAveragePairsAdd() throws Exception {
    byte[] pair =
        rollUp(
            "avg",
            numbers -> ByteBuffer.allocate(16).putDouble(numbers.sum()).putLong(200).array());

    assertThat(ByteBuffer.wrap(pair).getDouble(0)).isEqualTo(1_099_000);
    assertThat(ByteBuffer.wrap(pair).getLong(8)).isEqualTo(2000);
  }

  @Test
  void bytesThatAreNoSketchNameTheirColumn() {
    for (String aggregation : List.of("distinctCountHLL", "distinctCountThetaSketch", "avg")) {
      assertThatThrownBy(() -> rollUp(aggregation, numbers -> new byte[] {1, 2, 3}))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("of 'm' fails");
    }
  }
}
