package dev.cuvee.broker.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.Sandbox;
import dev.cuvee.broker.sql.TableView;
import dev.cuvee.broker.sql.TableView.SegmentFile;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.text.DefaultValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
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
    TableView view = new TableView("t", VisibleColumns.of(NEW_SCHEMA, TABLE), segments);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    QueryLimits limits = new QueryLimits(128 << 20, 0, 1 << 20);
    try (Sandbox sandbox = new Sandbox(folder, folder.resolve("spill"), limits)) {
      sandbox.run(sandbox.check("select * from t"), List.of(view), out);
    }

    JsonNode result = new ObjectMapper().readTree(out.toByteArray());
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

  /** Writes a segment with one row, of each field's default. */
  private SegmentFile write(String name, String schemaJson) throws IOException {
    Schema schema = SchemaJson.parse(schemaJson);
    SegmentSchema stored = SegmentSchema.of(schema, null, List.of());
    List<ColumnVector> row = new ArrayList<>();
    schema.fields().forEach(field -> row.add(DefaultValues.of(field)));
    try (SegmentWriter writer = new SegmentWriter(folder.resolve(name), stored)) {
      writer.write(row);
      writer.finish();
    }
    return new SegmentFile(name, name);
  }
}
