package dev.cuvee.iceberg.leaves;

import com.google.common.collect.Streams;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.proto.LakeOutput;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a written file holds, as it was read back: its checksum, and its manifest entry's figures.
 */
public final class FileStatistics {
  private final List<LeafStatistics> leaves;
  private RowChecksum checksum = RowChecksum.NONE;

  public FileStatistics(LeafSchema schema) {
    leaves =
        schema.leaves().stream().filter(LeafStatistics::covers).map(LeafStatistics::new).toList();
  }

  /** The vectors are as a file was read into them, so each of their strings is some row's. */
  public void add(List<ColumnVector> vectors) {
    checksum = checksum.plus(RowChecksum.of(vectors));
    leaves.forEach(statistics -> statistics.add(vectors.get(statistics.leaf.index())));
  }

  /** Adds those of other rows of the same file. */
  public void add(FileStatistics other) {
    checksum = checksum.plus(other.checksum);
    Streams.forEachPair(leaves.stream(), other.leaves.stream(), LeafStatistics::add);
  }

  public RowChecksum checksum() {
    return checksum;
  }

  /** The figures that the table's settings ask for. */
  public List<LakeOutput.Column> columns(MetricsConfig config) {
    return leaves.stream()
        .flatMap(
            statistics ->
                describe(statistics, config.columnMode(statistics.leaf.field().fieldId())).stream())
        .toList();
  }

  private static Optional<LakeOutput.Column> describe(
      LeafStatistics statistics, MetricsModes.MetricsMode mode) {
    if (mode instanceof MetricsModes.None) {
      return Optional.empty();
    }
    Type type = statistics.leaf.type();
    LakeOutput.Column.Builder column =
        LakeOutput.Column.newBuilder()
            .setFieldId(statistics.leaf.field().fieldId())
            .setValues(statistics.values)
            .setNulls(statistics.nulls);
    if (statistics.leaf.column().type().isFloating()) {
      column.setNans(statistics.nans);
    }
    // Iceberg's libraries disagree on the order of UUIDs, so no bounds are right for all of them.
    if (!(mode instanceof MetricsModes.Counts)
        && type.typeId() != Type.TypeID.UUID
        && statistics.min != null
        && statistics.max != null) {
      int length =
          mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
      column.setLower(StoredValues.encode(type, shortened(statistics.min, length)));
      Optional.ofNullable(shortenedUpwards(statistics.max, length))
          .ifPresent(bound -> column.setUpper(StoredValues.encode(type, bound)));
    }
    return Optional.of(column.build());
  }

  private static Object shortened(Object min, int length) {
    if (min instanceof String text) {
      return UnicodeUtil.truncateStringMin(text, length);
    }
    return min instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMin(bytes, length) : min;
  }

  /** Null if no shorter value is as great. */
  private static @Nullable Object shortenedUpwards(Object max, int length) {
    if (max instanceof String text) {
      return UnicodeUtil.truncateStringMax(text, length);
    }
    return max instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMax(bytes, length) : max;
  }
}
