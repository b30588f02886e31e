package dev.cuvee.iceberg.maintain;

import static java.util.stream.Collectors.toMap;

import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.proto.LakeOutput;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;

/** Turns a worker's description of a file into its manifest entry. */
final class OutputEntries {
  private OutputEntries() {}

  static DataFile of(LakeOutput output, PartitionSpec spec, int sortOrderId) {
    Metrics metrics =
        new Metrics(
            output.getRows(),
            null,
            byField(output, column -> true, LakeOutput.Column::getValues),
            byField(output, column -> true, LakeOutput.Column::getNulls),
            byField(output, LakeOutput.Column::hasNans, LakeOutput.Column::getNans),
            byField(
                output,
                LakeOutput.Column::hasLower,
                column -> ByteBuffer.wrap(column.getLower().toByteArray())),
            byField(
                output,
                LakeOutput.Column::hasUpper,
                column -> ByteBuffer.wrap(column.getUpper().toByteArray())));
    return DataFiles.builder(spec)
        .withPath(output.getLocation())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(output.getBytes())
        .withPartition(StoredValues.toPartition(spec, output.getPartitionMap()))
        .withMetrics(metrics)
        .withSplitOffsets(output.getSplitOffsetsList())
        .withSortOrderId(sortOrderId)
        .build();
  }

  private static <T> Map<Integer, T> byField(
      LakeOutput output, Predicate<LakeOutput.Column> has, Function<LakeOutput.Column, T> figure) {
    return output.getColumnsList().stream()
        .filter(has)
        .collect(toMap(LakeOutput.Column::getFieldId, figure));
  }
}
