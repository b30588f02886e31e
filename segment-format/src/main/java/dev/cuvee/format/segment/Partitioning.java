package dev.cuvee.format.segment;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.partition.PartitionFunction;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** One entry of Pinot's {@code columnPartitionMap}. The column holds single values. */
public record Partitioning(
    @JsonProperty("column") String column,
    @JsonProperty("functionName") String functionName,
    @JsonProperty("numPartitions") int numPartitions,
    @JsonProperty("functionConfig") Map<String, String> functionConfig) {

  public Partitioning {
    functionConfig = Map.copyOf(functionConfig);
    PartitionFunction unused = PartitionFunction.of(functionName, numPartitions, functionConfig);
  }

  /** Names this way of partitioning, so that ids taken under another are not mistaken for it. */
  public String key() {
    String config = functionConfig.isEmpty() ? "" : ":" + new TreeMap<>(functionConfig);
    return column + ":" + functionName + ":" + numPartitions + config;
  }

  /** Each row's partition. */
  public int[] partitionsOf(ColumnVector vector) {
    PartitionFunction function = PartitionFunction.of(functionName, numPartitions, functionConfig);
    long[] values = vector.values();
    boolean indexed = vector.column().type().isByteString();
    int[] partitions = new int[vector.rowCount()];
    // Values repeat, so each string, or recent number, is hashed once.
    int[] hashedAt = new int[indexed ? Math.max(1, vector.strings().size()) : 4096];
    Arrays.fill(hashedAt, -1);
    int ofNull = vector.nullCount() > 0 ? function.partition(standIn(vector)) : 0;
    for (int row = 0; row < partitions.length; row++) {
      int slot = indexed ? (int) values[row] : Long.hashCode(values[row]) & (hashedAt.length - 1);
      if (vector.isNull(row)) {
        partitions[row] = ofNull;
      } else if (hashedAt[slot] >= 0 && values[hashedAt[slot]] == values[row]) {
        partitions[row] = partitions[hashedAt[slot]];
      } else {
        partitions[row] = function.partition(vector.getText(row));
        hashedAt[slot] = row;
      }
    }
    return partitions;
  }

  /** A null goes where Pinot puts the value that stands in for it. */
  private static String standIn(ColumnVector vector) {
    return switch (vector.column().type()) {
      case INT -> Integer.toString(Integer.MIN_VALUE);
      case LONG -> Long.toString(Long.MIN_VALUE);
      case FLOAT, DOUBLE -> "-Infinity";
      case BIG_DECIMAL, BOOLEAN, TIMESTAMP -> "0";
      case DATE -> "1970-01-01";
      case STRING, JSON -> "null";
      case BYTES -> "";
    };
  }
}
