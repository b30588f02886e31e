package dev.cuvee.minion.worker;

import com.google.common.collect.ImmutableMap;
import dev.cuvee.engine.LocalMerge;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeGrain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;

/**
 * Merges made-up rows while a new minion is idle, so that its first real merge runs compiled code.
 * That merge would otherwise spend most of its time in the compiler.
 */
final class EngineWarmUp {
  private static final int SEGMENTS = 4;
  private static final int ROWS = 40_000;
  private static final int ROUNDS = 12;
  private static final long MEMORY_BYTES = 64 << 20;

  /** How many different values each column has, since the engine's path depends on that. */
  private static final Map<FieldSpec, Integer> VARIETY =
      ImmutableMap.of(
          FieldSpec.dimension("few", DataType.STRING), 4,
          FieldSpec.dimension("some", DataType.STRING), 30,
          FieldSpec.dimension("code", DataType.INT), 20,
          FieldSpec.dimension("many", DataType.STRING), 3_000,
          FieldSpec.dimension("unique", DataType.STRING), 1_000_000,
          FieldSpec.metric("small", DataType.LONG), 5,
          FieldSpec.metric("large", DataType.LONG), 1_000_000,
          FieldSpec.metric("real", DataType.DOUBLE), 1_000_000,
          FieldSpec.dateTime("time", DataType.LONG, TimeFormat.parse("EPOCH")), 86_400_000);

  private EngineWarmUp() {}

  /** Stops between two merges, as soon as the minion is no longer idle. */
  static void run(Path folder, int threads, BooleanSupplier isIdle) throws IOException {
    Schema schema = new Schema("warmUp", List.copyOf(VARIETY.keySet()));
    OutputLayout day = OutputLayout.ONE_SEGMENT.withBucket(TimeGrain.parse("1d"));
    MergeSpec concat = MergeSpec.concat(schema, "time").with(day);
    RowChanges hourly = RowChanges.NONE.withRounding(TimeGrain.parse("1h"));
    Metrics metrics =
        new Metrics(List.of(new Metric("large", MetricRule.of(Aggregation.MAX), null)));
    MergeSpec rollup = new MergeSpec(schema, "time", MergeType.ROLLUP, metrics, hourly, day);
    List<MergeSpec> specs =
        List.of(
            concat,
            concat.with(day.withSortedBy(List.of("many", "time"))),
            rollup,
            rollup.with(hourly.withErased(List.of("many", "unique"))));

    List<Path> inputs = new ArrayList<>();
    while (inputs.size() < SEGMENTS) {
      inputs.add(
          write(folder.resolve("input-" + inputs.size()), concat, new Random(inputs.size())));
    }
    try (LocalMerge merge = new LocalMerge(MergeEngine.DEFAULT, MEMORY_BYTES, threads)) {
      for (int done = 0; done < ROUNDS * specs.size() && isIdle.getAsBoolean(); done++) {
        var unused = merge.merge(specs.get(done % specs.size()), inputs, folder);
      }
    }
  }

  private static Path write(Path file, MergeSpec spec, Random random) throws IOException {
    List<ColumnVector> vectors = new ArrayList<>();
    VARIETY.forEach(
        (field, variety) -> {
          ColumnVector vector = new ColumnVector(Column.of(field));
          random
              .ints(ROWS, 0, variety)
              .forEach(
                  value -> {
                    switch (field.dataType()) {
                      case STRING -> vector.addString("value-" + value);
                      case DOUBLE -> vector.addDouble(value / 100.0);
                      default -> vector.addLong(value);
                    }
                  });
          vectors.add(vector);
        });
    try (SegmentWriter writer = new SegmentWriter(file, spec.storedSchema())) {
      writer.write(vectors);
      writer.finish();
    }
    return file;
  }
}
