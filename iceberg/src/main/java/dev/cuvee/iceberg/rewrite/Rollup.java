package dev.cuvee.iceberg.rewrite;

import com.google.common.math.LongMath;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.iceberg.leaves.Leaf;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.TimeTypes;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.proto.LakeRollup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Folds a group's rows with the engine. Erased columns are never read, and narrow metrics are
 * folded in 64 bits.
 */
final class Rollup {
  private final LakeRollup rollup;
  private final LeafSchema table;
  private final LeafSchema folded;

  Rollup(LakeRollup rollup, LeafSchema table) {
    this.rollup = rollup;
    this.table = table;
    folded =
        new LeafSchema(
            new Schema(
                table.schema().columns().stream()
                    .filter(field -> !rollup.getErasedList().contains(field.fieldId()))
                    .map(this::widened)
                    .toList()));
  }

  private NestedField widened(NestedField field) {
    Type type =
        switch (field.type().typeId()) {
          case INTEGER -> Types.LongType.get();
          case FLOAT -> Types.DoubleType.get();
          case DECIMAL -> Types.DecimalType.of(18, ((Types.DecimalType) field.type()).scale());
          default -> field.type();
        };
    return rollup.containsAggregations(field.fieldId())
        ? NestedField.from(field).ofType(type).build()
        : field;
  }

  /** The columns to read from the table's files. */
  LeafSchema inputSchema() {
    return folded;
  }

  EnginePass.Result run(List<RowSource> sources, Workplace place) throws IOException {
    return new EnginePass(folded, spec(), place)
        .run(sources, folded.leaves().size(), this::checkFoldable);
  }

  private MergeSpec spec() {
    List<FieldSpec> fields = new ArrayList<>();
    List<Metric> metrics = new ArrayList<>();
    for (Leaf leaf : folded.leaves()) {
      Column column = leaf.column();
      String aggregation = rollup.getAggregationsMap().get(leaf.field().fieldId());
      if (leaf.field().fieldId() == rollup.getTimeColumn()) {
        fields.add(
            FieldSpec.dateTime(
                column.name(), column.type(), TimeTypes.formatOf(leaf.type()).orElseThrow()));
      } else if (aggregation == null) {
        fields.add(FieldSpec.dimension(column.name(), column.type()));
      } else {
        fields.add(FieldSpec.metric(column.name(), column.type()));
        metrics.add(new Metric(column.name(), MetricRule.of(Aggregation.parse(aggregation)), null));
      }
    }
    return new MergeSpec(
        new dev.cuvee.format.schema.Schema("rows", fields),
        folded.leaf(rollup.getTimeColumn()).column().name(),
        MergeType.ROLLUP,
        new Metrics(metrics),
        RowChanges.NONE.withRounding(TimeGrain.parse(rollup.getRounding())),
        EnginePass.LAYOUT);
  }

  /** The ledger cannot prove a total that is not a number. */
  private void checkFoldable(List<ColumnVector> vectors, int rows) {
    if (vectors.get(folded.leaf(rollup.getTimeColumn()).index()).nullCount() > 0) {
      throw new UnsupportedException("A row that is due for a rollup has no time");
    }
    for (int id : rollup.getAggregationsMap().keySet()) {
      ColumnVector vector = vectors.get(folded.leaf(id).index());
      for (int row = vector.rowCount() - rows;
          vector.column().type().isFloating() && row < vector.rowCount();
          row++) {
        if (!Double.isFinite(vector.getDouble(row))) {
          throw new UnsupportedException(
              "The metric '%s' holds %s, which no rollup can prove"
                  .formatted(folded.leaf(id).field().name(), vector.getDouble(row)));
        }
      }
    }
  }

  /** One of the engine's outputs, with the table's columns. */
  RowSource restored(Path output) {
    ScratchFile file = ScratchFile.of(output, folded);
    return new RowSource() {
      @Override
      public long bytes() {
        return file.bytes();
      }

      @Override
      public void read(List<ColumnVector> vectors, LoadLimits limits, Sink sink)
          throws IOException {
        List<ColumnVector> kept =
            folded.leaves().stream()
                .map(leaf -> vectors.get(table.leaf(leaf.field().fieldId()).index()))
                .toList();
        List<ColumnVector> erased =
            vectors.stream().filter(vector -> !kept.contains(vector)).toList();
        file.read(
            kept,
            limits,
            rows -> {
              erased.forEach(vector -> vector.addNulls(rows));
              rollup
                  .getAggregationsMap()
                  .keySet()
                  .forEach(id -> narrow(table.leaf(id), vectors.get(table.leaf(id).index()), rows));
              sink.accept(rows);
            });
      }
    };
  }

  /** Makes the last rows' totals values of the column's own type. */
  private static void narrow(Leaf leaf, ColumnVector vector, int rows) {
    long[] values = vector.values();
    long largest =
        switch (leaf.type().typeId()) {
          case INTEGER -> Integer.MAX_VALUE;
          case DECIMAL -> LongMath.pow(10, ((Types.DecimalType) leaf.type()).precision()) - 1;
          default -> Long.MAX_VALUE;
        };
    long least = leaf.type().typeId() == Type.TypeID.DECIMAL ? -largest : -largest - 1;
    for (int row = vector.rowCount() - rows; row < vector.rowCount(); row++) {
      if (leaf.type().typeId() == Type.TypeID.FLOAT) {
        values[row] = Double.doubleToRawLongBits((float) vector.getDouble(row));
      }
      if (vector.column().type().isFloating()
          ? !Double.isFinite(vector.getDouble(row))
          : values[row] > largest || values[row] < least) {
        throw new UnsupportedException(
            "A total of '%s' does not fit its type %s; widen the column"
                .formatted(leaf.field().name(), leaf.type()));
      }
    }
  }
}
