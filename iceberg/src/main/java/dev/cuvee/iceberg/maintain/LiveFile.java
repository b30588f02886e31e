package dev.cuvee.iceberg.maintain;

import dev.cuvee.format.time.TimeRange;
import dev.cuvee.iceberg.leaves.TimeTypes;
import dev.cuvee.iceberg.rewrite.OutputNames;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.StructLikeWrapper;
import org.jspecify.annotations.Nullable;

/**
 * A data file of a snapshot.
 *
 * @param deletes those that can hit its rows
 * @param time null unless its manifest bounds the time of every row
 */
public record LiveFile(
    DataFile file, PartitionSpec spec, List<DeleteFile> deletes, @Nullable TimeRange time) {

  static LiveFile of(FileScanTask task, @Nullable NestedField timeField) {
    DataFile file = task.file();
    return new LiveFile(
        file,
        task.spec(),
        task.deletes().stream().filter(deletes -> canHit(deletes, file)).toList(),
        timeField == null ? null : timeOf(file, timeField));
  }

  /** A position delete names its files, and cannot have named one that Cuvée wrote later. */
  private static boolean canHit(DeleteFile deletes, DataFile file) {
    return deletes.content() == FileContent.EQUALITY_DELETES
        || OutputNames.attemptOf(file.location()).isEmpty()
        || file.fileSequenceNumber() == null
        || deletes.dataSequenceNumber() >= file.fileSequenceNumber();
  }

  private static @Nullable TimeRange timeOf(DataFile file, NestedField field) {
    Long first = millisOf(file.lowerBounds(), field);
    Long last = millisOf(file.upperBounds(), field);
    boolean hasNulls =
        file.nullValueCounts() != null
            && file.nullValueCounts().getOrDefault(field.fieldId(), 0L) > 0;
    return first == null || last == null || hasNulls ? null : new TimeRange(first, last);
  }

  private static @Nullable Long millisOf(
      @Nullable Map<Integer, ByteBuffer> bounds, NestedField field) {
    ByteBuffer bound = bounds == null ? null : bounds.get(field.fieldId());
    if (bound == null) {
      return null;
    }
    // The bound is a date if the column was one when the file was written.
    Type type = bound.remaining() == Integer.BYTES ? Types.DateType.get() : field.type();
    return TimeTypes.formatOf(type)
        .orElseThrow()
        .toMillis(Conversions.<Number>fromByteBuffer(type, bound).longValue());
  }

  public String location() {
    return file.location();
  }

  public long bytes() {
    return file.fileSizeInBytes();
  }

  public long rows() {
    return file.recordCount();
  }

  /** Equal for the files of one partition of one spec. */
  Object partitionKey() {
    return List.of(
        spec.specId(), StructLikeWrapper.forType(spec.partitionType()).set(file.partition()));
  }

  boolean isSortedBy(SortOrder order) {
    return order.isUnsorted() || Objects.equals(file.sortOrderId(), order.orderId());
  }

  /** Why it cannot be rewritten, as far as the manifests tell. */
  Optional<String> obstacle() {
    if (file.keyMetadata() != null
        || deletes.stream().anyMatch(each -> each.keyMetadata() != null)) {
      return Optional.of("encrypted");
    }
    if (file.format() != FileFormat.PARQUET) {
      return Optional.of("in " + file.format());
    }
    if (rows() > Integer.MAX_VALUE) {
      return Optional.of("over " + Integer.MAX_VALUE + " rows long");
    }
    return deletes.stream()
        .map(DeleteFile::format)
        .filter(format -> format != FileFormat.PARQUET && format != FileFormat.PUFFIN)
        .findFirst()
        .map(format -> "with deletes in " + format);
  }
}
