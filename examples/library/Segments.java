import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Writes, reads and builds segments with {@code segment-format} and {@code ingest} alone. Its
 * arguments are the folder {@code examples/page-views} and a folder to write to.
 */
public final class Segments {
  public static void main(String[] args) throws IOException {
    Path example = Path.of(args[0]);
    Path out = Files.createDirectories(Path.of(args[1]));
    TableConfig table =
        TableConfig.parse(
            Files.readString(example.resolve("table.json")),
            SchemaJson.parse(Files.readString(example.resolve("schema.json"))));

    Path written = out.resolve("written.parquet");
    write(table.segmentSchema(), written);
    print(table.segmentSchema(), written);

    Path csv = example.resolve("input/web-1.csv");
    BuiltSegment built =
        new SegmentBuilder(table, "csv", Map.of())
            .build(InputFile.of(csv), csv.toUri().toString(), out.resolve("built.parquet"));
    print(table.segmentSchema(), built.path());
  }

  private static void write(SegmentSchema schema, Path file) throws IOException {
    // One vector for each column, in the schema's order.
    List<ColumnVector> vectors = schema.columns().stream().map(ColumnVector::new).toList();
    for (ColumnVector vector : vectors) {
      switch (vector.column().name()) {
        case "page" -> List.of("/home", "/docs").forEach(vector::addString);
        case "views" -> List.of(40L, 2L).forEach(vector::addLong);
        case "viewedAt" -> {
          vector.addLong(Instant.parse("2024-05-06T09:00:00Z").toEpochMilli());
          vector.addLong(Instant.parse("2024-05-06T10:00:00Z").toEpochMilli());
        }
        default -> vector.addNulls(2);
      }
    }
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      // Each call writes one row group. SegmentWriter.isFull says when one is large enough.
      writer.write(vectors);
      writer.finish();
    }
  }

  private static void print(SegmentSchema schema, Path file) throws IOException {
    SegmentReader segment = SegmentReader.open(file);
    // The footer has the totals, so these two read no rows.
    System.out.printf(
        "%s: %d rows, %s views%n",
        file.getFileName(),
        segment.summary().rows(),
        segment.summary().ledger().metrics().get("views").sum());

    ColumnVector pages = segment.read(schema.column("page"));
    ColumnVector views = segment.read(schema.column("views"));
    for (int row = 0; row < pages.rowCount(); row++) {
      System.out.println("  " + pages.getString(row) + " " + views.values()[row]);
    }
  }
}
