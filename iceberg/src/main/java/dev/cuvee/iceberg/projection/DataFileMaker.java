package dev.cuvee.iceberg.projection;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.format.time.Micros;
import dev.cuvee.proto.SegmentRecord;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Describes segments as Iceberg's data files. A record has all that this needs from the footer. The
 * bounds must be exact, since Spark answers {@code min} and {@code max} from them.
 */
record DataFileMaker(DeepStore store, String table, Schema schema) {
  DataFile of(SegmentRecord segment) {
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    segment
        .getBoundsMap()
        .forEach(
            (name, bounds) -> {
              NestedField field = schema.asStruct().field(name);
              // A count is read from its helper, which these bounds are not of.
              if (field != null && field.fieldId() <= dev.cuvee.format.schema.Schema.MAX_FIELD_ID) {
                lower.put(
                    field.fieldId(),
                    bound(field.type(), bounds.getMin(), bounds.getMicrosAboveMin()));
                upper.put(
                    field.fieldId(),
                    bound(field.type(), bounds.getMax(), -bounds.getMicrosBelowMax()));
              }
            });
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location(segment))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(segment.getBytes())
        .withMetrics(
            new Metrics(segment.getRows(), Map.of(), Map.of(), Map.of(), Map.of(), lower, upper))
        .build();
  }

  String location(SegmentRecord segment) {
    return StoreIO.location(store.uri(table, segment.getFile()));
  }

  /** Parquet gives -0.0 as the lower bound of 0.0. Adding zero restores the stored value. */
  private static ByteBuffer bound(Type type, String text, int micros) {
    Object value =
        switch (type.typeId()) {
          case INTEGER -> Integer.valueOf(text);
          case LONG -> Long.valueOf(text);
          case FLOAT -> (float) Double.parseDouble(text) + 0f;
          case DOUBLE -> Double.parseDouble(text) + 0d;
          case TIMESTAMP -> Long.parseLong(text) * Micros.PER_MILLI + micros;
          case DATE -> (int) LocalDate.parse(text).toEpochDay();
          case STRING -> text;
          default ->
              throw new IllegalArgumentException("The catalog keeps no bounds of type " + type);
        };
    return Conversions.toByteBuffer(type, value);
  }
}
