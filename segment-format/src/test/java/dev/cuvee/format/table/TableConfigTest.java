package dev.cuvee.format.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.Schema;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableConfigTest {
  private static final Schema SCHEMA =
      SchemaJson.parse(
          """
          {"schemaName": "t",
           "dimensionFieldSpecs": [{"name": "city", "dataType": "STRING"},
             {"name": "tags", "dataType": "STRING", "singleValueField": false}],
           "metricFieldSpecs": [{"name": "n", "dataType": "INT"},
             {"name": "cost.net", "dataType": "DOUBLE"}, {"name": "users", "dataType": "BYTES"}],
           "dateTimeFieldSpecs": [{"name": "day", "dataType": "INT", "format": "EPOCH|DAYS"}]}
          """);

  private static TableConfig parse(String properties) {
    String json = "{'tableName': 't', 'tableType': 'OFFLINE', " + properties + "}";
    return TableConfig.parse(json.replace('\'', '"'), SCHEMA);
  }

  /** A table kept for 100 days, with level {@code d} and these further {@code key=value} pairs. */
  private static TableConfig merging(String pairs) {
    String keys =
        Splitter.on(' ')
            .splitToStream(
                pairs + " d.bucketTimePeriod=1d users.aggregationType=distinctCountThetaSketch")
            .map(pair -> "'" + pair.replace("=", "': '") + "'")
            .collect(joining(","));
    return parse(
        """
        'segmentsConfig':
          {'timeColumnName': 'day', 'retentionTimeUnit': 'days', 'retentionTimeValue': 100},
        'task': {'taskTypeConfigsMap': {'MergeRollupTask': {%s}}}
        """
            .formatted(keys));
  }

  @Test
  void levelsAreOrderedByBucketAndThenBuffer() {
    TableConfig config =
        merging(
            "a.bucketTimePeriod=P1M a.mergeType=Rollup a.eraseDimensionValues=city,tags"
                + " a.aggregationFunctionParameters.users.nominalEntries=64 n.aggregationType=AVG"
                + " b.bucketTimePeriod=24h b.bufferTimePeriod=5d cost.net.aggregationType=max");
    List<MergeLevel> levels = config.mergeRollup().orElseThrow().levels();

    assertThat(levels).extracting(MergeLevel::name).containsExactly("d", "b", "a");
    assertThat(levels.get(0).spec().type()).isEqualTo(MergeType.CONCAT);
    assertThat(levels.get(0).spec().layout().maxRows()).isEqualTo(5_000_000);
    assertThat(levels.get(0).buffer()).isZero();
    assertThat(levels.get(2).spec().changes().erased()).containsExactly("city", "tags");
    assertThat(levels.get(2).spec().metrics().get("users").rule())
        .isEqualTo(new MetricRule(Aggregation.THETA_SKETCH, 64, null));
    assertThat(config.segmentSchema().column("n").type()).isEqualTo(DataType.DOUBLE);
    assertThat(config.retention().rows()).isEqualTo(Duration.ofDays(100));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          d.mergeType=wat                                | d.mergeType: 'wat'
          d.mergetype=rollup                             | d.mergetype: MergeRollupTask has no such key
          dialy.mergeType=concat                         | needs a dialy.bucketTimePeriod
          bufferTimePeriod=1d                            | bufferTimePeriod: it needs a level
          w.bucketTimePeriod=1w                          | w.bucketTimePeriod: '1w'
          w.bucketTimePeriod=0d                          | w.bucketTimePeriod: '0d'
          a/b.bucketTimePeriod=1d                        | a level's name
          d.bufferTimePeriod=-1s                         | d.bufferTimePeriod: '-1s' is negative
          d.timeZone=Mars                                | d.timeZone: 'Mars'
          d.maxNumRecordsPerSegment=-1                   | d.maxNumRecordsPerSegment: '-1'
          d.maxNumRecordsPerTask=5e6                     | d.maxNumRecordsPerTask: '5e6'
          d.maxNumParallelBuckets=0                      | d.maxNumParallelBuckets: '0'
          d.eraseDimensionValues=nope                    | d.eraseDimensionValues names 'nope'
          d.eraseDimensionValues=n                       | d.eraseDimensionValues names 'n'
          d.mergeType=rollup d.roundBucketTimePeriod=36h | d.roundBucketTimePeriod 36h
          d.partitionType=zorder                         | d.partitionType: 'zorder'
          d.numShards=4                                  | d.numShards: it needs a d.partitionType
          d.partitionType=hashed d.numShards=0           | d.numShards: '0'
          d.partitionType=hashed d.numShards=2 d.targetRowsPerSegment=9 | d.targetRowsPerSegment: set either
          d.partitionType=hashed d.targetRowsPerSegment=9 d.maxNumRecordsPerSegment=8 | d.targetRowsPerSegment: it is 9
          d.partitionType=hashed d.partitionDimensions=n | d.partitionDimensions names 'n'
          d.partitionType=range                          | d.partitionDimensions: range partitions need
          d.partitionType=range d.partitionDimensions=tags | 'tags', which is multi-value
          d.partitionType=range d.partitionDimensions=city d.numShards=2 | d.numShards: it is for hashed
          d.partitionType=range d.partitionDimensions=city d.eraseDimensionValues=city | which the level erases
          d.partitionType=single_dim d.partitionDimensions=city,tags | single_dim takes one
          d.sortBy=nope                                  | d.sortBy names 'nope'
          d.mergeType=rollup d.sortBy=n                  | d.sortBy names the metric 'n'
          mode=all                                       | mode: 'all'
          city.aggregationType=sum                       | city.aggregationType: 'city' is not a metric
          n.aggregationType=median                       | n.aggregationType: 'median'
          n.aggregationType=distinctCountHLL             | n.aggregationType is distinctCountHLL
          d.aggregationFunctionParameters.users.lgK=9    | no parameter 'lgK'
          retentionExpiryBufferPeriod=100d               | retentionExpiryBufferPeriod: it is 100d
          d.mergeType=rollup d.bufferTimePeriod=100d1h   | buffer of 100d1h after a bucket of 1d, but the retention (retentionTimeValue) is 100d
          d.mergeType=rollup d.bufferTimePeriod=90d retentionExpiryBufferPeriod=10d | left to expire before level 'd'
          d.mergeType=rollup w.bucketTimePeriod=7d w.mergeType=dedup | w.mergeType: dedup would drop
          """)
  void aBadMergeKeyIsRefusedByName(String pairs, String message) {
    assertThatThrownBy(() -> merging(pairs))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'segmentsConfig': []                                          | segmentsConfig: it must be an object
          'segmentsConfig': {'timeColumnName': 'city'}                  | segmentsConfig.timeColumnName: 'city'
          'segmentsConfig': {'retentionTimeValue': '5'}                 | segmentsConfig.retentionTimeUnit
          'segmentsConfig': {'retentionTimeUnit': 'MONTHS'}             | retentionTimeUnit: 'MONTHS'
          'tableIndexConfig': {'sortedColumn': ['tags']}                | sortedColumn: 'tags' is multi-value
          'ingestionConfig': {'transformConfigs': [{'columnName': 1}]}  | ingestionConfig.transformConfigs
          'ingestionConfig': {'filterConfig': {'filterFunction': '('}}  | ingestionConfig.filterConfig
          'ingestionConfig': {'continueOnError': 'yes'}                 | continueOnError: 'yes'
          'upsertConfig': {'mode': 'FULL'}                              | upsertConfig
          'task': {'taskTypeConfigsMap': {'MergeRollupTask': {}}}       | segmentsConfig.timeColumnName
          """)
  void aBadSettingIsRefusedByName(String properties, String message) {
    assertThatThrownBy(() -> parse(properties))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aRollupThatCouldOnlyFailOnAMinionIsRefused() {
    String rollup =
        """
        'segmentsConfig': {'timeColumnName': 'day'}, 'tableIndexConfig': {'sortedColumn': ['%s']},
        'task': {'taskTypeConfigsMap': {'MergeRollupTask':
          {'d.bucketTimePeriod': '1d', 'd.mergeType': 'rollup', 'users.aggregationType': '%s'}}}
        """;

    assertThatThrownBy(() -> parse(rollup.formatted("city", "sum"))).hasMessageContaining("users");
    assertThatThrownBy(() -> parse(rollup.formatted("city", "distinctCountHLLPlus")))
        .hasMessageContaining("users.aggregationType");
    assertThatThrownBy(() -> parse(rollup.formatted("n", "distinctCountHLL")))
        .hasMessageContaining("sortedColumn");
  }

  @Test
  void aRealTimeTableIsRefused() {
    assertThatThrownBy(
            () -> TableConfig.nameIn("{\"tableName\": \"t\", \"tableType\": \"REALTIME\"}"))
        .hasMessageContaining("REALTIME tables are not supported");
  }

  @Test
  void servingSettingsAreAcceptedAndUnknownOnesReported() {
    TableConfig config =
        parse(
            """
            'tenants': {'broker': 'b'}, 'bogus': 1, 'upsertConfig': {'mode': 'NONE'},
            'tableIndexConfig': {'loadMode': 'MMAP', 'sortedColumns': []},
            'ingestionConfig': {'transformConfigs': [], 'filterConfig': {'filterFunction': ''}}
            """);

    assertThat(config.unrecognized()).containsOnlyKeys("/bogus", "/tableIndexConfig/sortedColumns");
    assertThat(config.json()).contains("\"t_OFFLINE\"", "\"tenants\":{\"broker\":\"b\"}");
  }
}
