package dev.cuvee.benchmarks.workload;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.cuvee.benchmarks.data.DataSet;
import java.util.List;
import java.util.Map;

/** A table config with one merge level, which makes one segment of each day. */
public record Table(Map<String, String> mergeKeys, List<String> sortedBy) {
  private static final String NO_LIMIT = "1000000000";

  static Table merging(String mergeType) {
    return new Table(Map.of("day.mergeType", mergeType), List.of())
        .with("day.bucketTimePeriod", "1d")
        .with("day.maxNumRecordsPerSegment", NO_LIMIT)
        .with("day.maxNumRecordsPerTask", NO_LIMIT);
  }

  Table with(String key, String value) {
    return new Table(
        ImmutableMap.<String, String>builder().putAll(mergeKeys).put(key, value).buildOrThrow(),
        sortedBy);
  }

  Table erasing(String dimensions) {
    return with("day.eraseDimensionValues", dimensions);
  }

  Table orderedBy(String... columns) {
    return new Table(mergeKeys, List.of(columns));
  }

  String json(String name) {
    ObjectNode config = JsonNodeFactory.instance.objectNode();
    config.put("tableName", name).put("tableType", "OFFLINE");
    config.withObject("/segmentsConfig").put("timeColumnName", DataSet.TIME_COLUMN);
    sortedBy.forEach(config.withArray("/tableIndexConfig/sortedColumn")::add);
    mergeKeys.forEach(config.withObject("/task/taskTypeConfigsMap/MergeRollupTask")::put);
    return config.toString();
  }
}
