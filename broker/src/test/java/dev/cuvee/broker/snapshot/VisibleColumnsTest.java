package dev.cuvee.broker.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.Sandbox;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.SegmentFile;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.DefaultValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisibleColumnsTest {
  private static final String TABLE = "{\"tableName\": \"t\", \"tableType\": \"OFFLINE\"}";
  private static final String OLD_SCHEMA =
      """
      {"schemaName": "t", "dimensionFieldSpecs": [
        {"name": "id", "dataType": "INT", "defaultNullValue": 7}]}""";
  private static final String NEW_SCHEMA =
      """
      {"schemaName": "t", "dimensionFieldSpecs": [
        {"name": "id", "dataType": "LONG", "defaultNullValue": 7},
        {"name": "a", "dataType": "STRING", "defaultNullValue": "NULL"},
        {"name": "b", "dataType": "STRING", "singleValueField": false, "defaultNullValue": " x, 'y']"},
        {"name": "c", "dataType": "BYTES", "defaultNullValue": "00ff5c"},
        {"name": "d", "dataType": "BOOLEAN", "defaultNullValue": true},
        {"name": "e", "dataType": "FLOAT", "defaultNullValue": 0.1},
        {"name": "f", "dataType": "TIMESTAMP", "defaultNullValue": "1969-12-31 23:59:58.25"},
        {"name": "g", "dataType": "JSON", "defaultNullValue": "{}"},
        {"name": "h", "dataType": "BIG_DECIMAL", "defaultNullValue": "-12345678901234567890.5"},
        {"name": "j", "dataType": "INT", "singleValueField": false},
        {"name": "k \\"?\\"", "dataType": "DOUBLE"}],
       "metricFieldSpecs": [{"name": "m", "dataType": "FLOAT", "defaultNullValue": 0.1}]}""";

  @TempDir Path folder;

  @Test
  void aMissingColumnReadsAsTheValueThatAMergeWouldStore() throws Exception {
    List<SegmentFile> segments = List.of(write("old", OLD_SCHEMA), write("new", NEW_SCHEMA));
    JsonNode result = selectAll(columns(TABLE, NEW_SCHEMA), segments);
    String row =
        """
        ["NULL",[" x, 'y']"],"00ff5c",true,0.1,"1969-12-31 23:59:58.25","{}",\
        "-12345678901234567890.5",7,null,null,0.1]""";
    assertThat(result.get("rows").valueStream().map(JsonNode::toString)).containsExactly(row, row);
    assertThat(result.at("/dataSchema/columnDataTypes").valueStream().map(JsonNode::asText))
        .containsExactly(
            "STRING STRING_ARRAY BYTES BOOLEAN FLOAT TIMESTAMP JSON BIG_DECIMAL LONG INT_ARRAY DOUBLE DOUBLE"
                .split(" "));
  }

  @Test
  void aCountedMetricShowsTheRowsBehindEachRow() throws Exception {
    String schema =
        """
        {"schemaName": "t", "metricFieldSpecs": [{"name": "m", "dataType": "INT", "defaultNullValue": 9}],
         "dateTimeFieldSpecs": [{"name": "t", "dataType": "TIMESTAMP", "granularity": "1:DAYS"}]}""";
    String table =
        """
        {"tableName": "t", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "t"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask": {
           "1day.mergeType": "rollup", "1day.bucketTimePeriod": "1d", "m.aggregationType": "count"}}}}""";
    ColumnVector rows = new ColumnVector(Column.of("m$rows", DataType.LONG));
    rows.addLong(5);
    List<SegmentFile> segments = List.of(write("loaded", schema), write("rolled", List.of(rows)));

    assertThat(selectAll(columns(table, schema), segments).get("rows"))
        .hasToString("[[1,null],[5,null]]");
  }

  private static List<TableView.Column> columns(String table, String schema) {
    TableConfig config = TableConfig.parse(table, SchemaJson.parse(schema));
    return VisibleColumns.of(config, config.configuredMetrics());
  }

  private JsonNode selectAll(List<TableView.Column> columns, List<SegmentFile> segments)
      throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    QueryLimits limits = new QueryLimits(128 << 20, 0, 1 << 20);
    try (Sandbox sandbox = new Sandbox(folder, folder.resolve("spill"), limits)) {
      sandbox.run(
          sandbox.check("from t"), List.of(new TableView("t", columns, null, segments)), out);
    }
    return new ObjectMapper().readTree(out.toByteArray());
  }

  /** Writes a segment with one row, of each field's default. */
  private SegmentFile write(String name, String schemaJson) throws IOException {
    return write(
        name, SchemaJson.parse(schemaJson).fields().stream().map(DefaultValues::of).toList());
  }

  private SegmentFile write(String name, List<ColumnVector> row) throws IOException {
    SegmentSchema stored =
        new SegmentSchema(
            row.stream().map(ColumnVector::column).toList(), List.of(), null, List.of());
    try (SegmentWriter writer = new SegmentWriter(folder.resolve(name), stored)) {
      writer.write(row);
      writer.finish();
    }
    return new SegmentFile(name, name);
  }
}
