package dev.cuvee.format.segment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.Words;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.time.TimeFormat;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SegmentFileTest {
  private static final SegmentSchema SCHEMA =
      SegmentSchema.of(
          new Schema(
              "events",
              List.of(
                  FieldSpec.dateTime("day", DataType.INT, TimeFormat.parse("EPOCH|DAYS")),
                  FieldSpec.dimension("kind", DataType.STRING),
                  FieldSpec.metric("count", DataType.LONG))),
          "day",
          List.of());

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeSegment() throws IOException {
    file = folder.resolve("segment.parquet");
    List<ColumnVector> vectors = SCHEMA.columns().stream().map(ColumnVector::new).toList();
    for (int row = 0; row < 40; row++) {
      vectors.get(0).addLong(row % 3 + 1L);
      vectors.get(1).addString("kind " + row % 4);
      if (row % 10 == 0) {
        vectors.get(2).addLong(Long.MAX_VALUE - row);
      } else {
        vectors.get(2).addNull();
      }
    }
    try (SegmentWriter writer = new SegmentWriter(file, SCHEMA)) {
      writer.write(vectors);
      writer.finish(Map.of("source", "a.csv"));
    }
  }

  @Test
  void theFooterHoldsTheLedgerOfWhatWasWritten() throws IOException {
    SegmentReader reader = SegmentReader.open(file);

    BigDecimal largest = BigDecimal.valueOf(Long.MAX_VALUE);
    MetricTotals totals =
        new MetricTotals(
            36,
            new BigDecimal("36893488147419103168"),
            largest.subtract(new BigDecimal(30)),
            largest,
            null);
    assertThat(reader.summary())
        .isEqualTo(
            new SegmentSummary(
                new Ledger(40, Map.of("count", totals)),
                new TimeRange(86_400_000, 3 * 86_400_000),
                Map.of()))
        .isEqualTo(reader.recount(SCHEMA));
    assertThat(reader.properties()).isEqualTo(Map.of("source", "a.csv"));
  }

  @Test
  void anyFlippedBitIsFound() throws IOException {
    byte[] whole = Files.readAllBytes(file);
    for (int bit = 0; bit < 8 * whole.length; bit++) {
      byte[] damaged = whole.clone();
      damaged[bit / 8] ^= (byte) (1 << (bit % 8));
      assertRefused(damaged, "cannot be read");
    }
  }

  @Test
  void aFileCutAnywhereIsRefused() throws IOException {
    byte[] whole = Files.readAllBytes(file);
    for (int length = 0; length < whole.length; length++) {
      assertRefused(Arrays.copyOf(whole, length), "cut short");
    }
  }

  @Test
  void theFooterAloneTellsAFileFromAnyOther() throws IOException {
    byte[] whole = Files.readAllBytes(file);
    int crc = Footer.checksum(whole, 0, whole.length);
    SegmentBytes bytes = SegmentBytes.of(whole);

    SegmentReader.open("s1", whole.length, crc, bytes).checkBytes();
    assertThatThrownBy(() -> SegmentReader.open("s1", whole.length, crc ^ 1, bytes))
        .hasMessageContaining("another segment's file");
    assertRefused(Bytes.concat(whole, whole), "more or fewer bytes");
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    // After the key come a field header and the value's length.
    bytes[new String(bytes, ISO_8859_1).indexOf("cuvee.format") + "cuvee.format".length() + 2] =
        '3';
    int length = Words.getInt(bytes, bytes.length - 8);
    int start = bytes.length - 8 - length;
    Words.putInt(bytes, start - 4, Footer.checksum(bytes, start, length));

    assertRefused(bytes, "it has format 3");
  }

  @Test
  void anUnfinishedFileIsDeleted() throws IOException {
    new SegmentWriter(file, SCHEMA).close();

    assertThat(file).doesNotExist();
  }

  private static void assertRefused(byte[] bytes, String problem) {
    assertThatThrownBy(
            () -> SegmentReader.open("s1", bytes.length, SegmentBytes.of(bytes)).recount(SCHEMA))
        .isInstanceOf(CorruptSegmentException.class)
        .hasMessageContainingAll("s1", problem);
  }
}
