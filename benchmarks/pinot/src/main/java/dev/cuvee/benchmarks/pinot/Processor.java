package dev.cuvee.benchmarks.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.core.segment.processing.framework.DefaultSegmentNumRowProvider;
import org.apache.pinot.core.segment.processing.framework.MergeType;
import org.apache.pinot.core.segment.processing.framework.SegmentConfig;
import org.apache.pinot.core.segment.processing.framework.SegmentProcessorConfig;
import org.apache.pinot.core.segment.processing.framework.SegmentProcessorFramework;
import org.apache.pinot.core.segment.processing.timehandler.TimeHandler;
import org.apache.pinot.core.segment.processing.timehandler.TimeHandlerConfig;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentRecordReader;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.TimeUtils;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** Pinot's segment processor, set up for a table whose one merge level is named {@code day}. */
final class Processor {
  private final Schema schema;
  private final TableConfig table;
  private final JsonNode keys;
  private final Path scratch;

  Processor(String schemaJson, String tableJson, Path scratch) throws IOException {
    JsonNode config = JsonUtils.stringToJsonNode(tableJson);
    this.schema = Schema.fromString(schemaJson);
    // Pinot needs a granularity, which Cuvée's schemas may leave out.
    schema.getDateTimeFieldSpecs().forEach(time -> time.setGranularity("1:MILLISECONDS"));
    this.table =
        new TableConfigBuilder(TableType.OFFLINE)
            .setTableName(schema.getSchemaName())
            .setTimeColumnName(config.at("/segmentsConfig/timeColumnName").asText())
            .build();
    this.keys = config.at("/task/taskTypeConfigsMap/MergeRollupTask");
    this.scratch = Files.createDirectories(scratch);
    JsonNode sorted = config.at("/tableIndexConfig/sortedColumn");
    table.getIndexingConfig().setSortedColumn(sorted.valueStream().map(JsonNode::asText).toList());
  }

  /** Returns the number of rows written. */
  long ingest(Path csv, Path folder) throws Exception {
    String name = csv.getFileName().toString().replace(".csv", "");
    return process(named(name).build(), List.of(new CsvRows(csv)), List.of(), folder);
  }

  /** Returns the number of rows written. */
  long merge(List<Path> segments, Path folder) throws Exception {
    String type = keys.path("day.mergeType").asText().toUpperCase(Locale.ROOT);
    SegmentProcessorConfig config =
        named("merged")
            .setMergeType(MergeType.valueOf(type))
            .setAggregationTypes(aggregations())
            .setTimeHandlerConfig(
                new TimeHandlerConfig.Builder(TimeHandler.Type.EPOCH)
                    .setPartitionBucketMs(millis("day.bucketTimePeriod"))
                    .setRoundBucketMs(millis("day.roundBucketTimePeriod"))
                    .build())
            .build();
    List<FieldSpec> erased =
        Splitter.on(',')
            .omitEmptyStrings()
            .splitToStream(keys.path("day.eraseDimensionValues").asText())
            .map(schema::getFieldSpecFor)
            .toList();
    List<RecordReader> readers = new ArrayList<>();
    for (Path segment : segments) {
      PinotSegmentRecordReader reader = new PinotSegmentRecordReader();
      reader.init(segment.toFile(), null, null, true);
      readers.add(reader);
    }
    return process(
        config, readers, erased.isEmpty() ? List.of() : List.of(new Eraser(erased)), folder);
  }

  private SegmentProcessorConfig.Builder named(String name) {
    return new SegmentProcessorConfig.Builder()
        .setTableConfig(table)
        .setSchema(schema)
        .setSegmentConfig(
            new SegmentConfig.Builder()
                .setSegmentNamePrefix(name)
                .setMaxNumRecordsPerSegment(keys.path("day.maxNumRecordsPerSegment").asInt())
                .build());
  }

  private Map<String, AggregationFunctionType> aggregations() {
    Map<String, AggregationFunctionType> types = new HashMap<>();
    for (String metric : schema.getMetricNames()) {
      String type = keys.path(metric + ".aggregationType").asText("sum");
      types.put(metric, AggregationFunctionType.getAggregationFunctionType(type));
    }
    return types;
  }

  private long millis(String key) {
    return keys.has(key) ? TimeUtils.convertPeriodToMillis(keys.path(key).asText()) : -1;
  }

  private long process(
      SegmentProcessorConfig config,
      List<RecordReader> readers,
      List<RecordTransformer> transformers,
      Path folder)
      throws Exception {
    File work = Files.createTempDirectory(scratch, "work").toFile();
    var inputs = SegmentProcessorFramework.convertRecordReadersToRecordReaderFileConfig(readers);
    var rowLimit =
        new DefaultSegmentNumRowProvider(config.getSegmentConfig().getMaxNumRecordsPerSegment());
    long rows = 0;
    for (File segment :
        new SegmentProcessorFramework(config, work, inputs, transformers, rowLimit).process()) {
      rows += new SegmentMetadataImpl(segment).getTotalDocs();
      Files.move(segment.toPath(), folder.resolve(segment.getName()));
    }
    for (RecordReader reader : readers) {
      reader.close();
    }
    FileUtils.deleteDirectory(work);
    return rows;
  }
}
