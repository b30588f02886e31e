package dev.cuvee.it;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SequenceWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/** Writes rows of text, longs and lists of longs. All rows of a file have the same columns. */
enum FileFormat {
  CSV,
  JSON,
  JSON_LINES,
  AVRO,
  PARQUET,
  /** Written as Avro, from which the test builds a segment to push. */
  SEGMENT;

  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .streamWriteConstraints(
                  StreamWriteConstraints.builder().maxNestingDepth(2_000).build())
              .build());

  Path write(List<Map<String, Object>> rows, Path file) throws IOException, SQLException {
    switch (this) {
      case CSV -> writeCsv(rows, file);
      case JSON -> MAPPER.writeValue(file.toFile(), rows);
      case JSON_LINES -> {
        try (SequenceWriter lines =
            MAPPER.writer().withRootValueSeparator("\n").writeValues(file.toFile())) {
          lines.writeAll(rows);
        }
      }
      case AVRO, SEGMENT -> writeAvro(rows, file);
      case PARQUET ->
          writeParquet(
              "from read_ndjson('%s', maximum_object_size = 32000000)"
                  .formatted(JSON_LINES.write(rows, Path.of(file + ".rows"))),
              file);
    }
    return file;
  }

  static Path writeParquet(String query, Path file) throws SQLException {
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute(
          "copy (%s) to '%s' (format parquet, compression zstd)".formatted(query, file));
    }
    return file;
  }

  static Path gzip(Path file) throws IOException {
    Path packed = Path.of(file + ".gz");
    try (OutputStream out = new QuickGzip(Files.newOutputStream(packed))) {
      Files.copy(file, out);
    }
    return packed;
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(1);
    }
  }

  private static void writeCsv(List<Map<String, Object>> rows, Path file) throws IOException {
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write(String.join(",", rows.get(0).keySet()) + "\n");
      for (Map<String, Object> row : rows) {
        out.write(row.values().stream().map(FileFormat::cell).collect(joining(",", "", "\n")));
      }
    }
  }

  private static String cell(Object value) {
    return value instanceof List<?> list
        ? list.stream().map(String::valueOf).collect(joining(";"))
        : value.toString();
  }

  private static void writeAvro(List<Map<String, Object>> rows, Path file) throws IOException {
    List<Schema.Field> fields =
        rows.get(0).entrySet().stream()
            .map(cell -> new Schema.Field(cell.getKey(), avroType(cell.getValue())))
            .toList();
    Schema schema = Schema.createRecord("r", null, null, false, fields);
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
      writer.setCodec(CodecFactory.zstandardCodec(1)).create(schema, file.toFile());
      for (Map<String, Object> row : rows) {
        GenericRecord record = new GenericData.Record(schema);
        row.forEach(record::put);
        writer.append(record);
      }
    }
  }

  private static Schema avroType(Object value) {
    return value instanceof List
        ? Schema.createArray(Schema.create(Schema.Type.LONG))
        : Schema.create(value instanceof String ? Schema.Type.STRING : Schema.Type.LONG);
  }
}
