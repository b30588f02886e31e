package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.primitives.Bytes;
import dev.cuvee.format.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro and Parquet files, written by other programs' code. */
class BinaryFilesTest {
  private static final String FIELDS =
      """
      'dimensionFieldSpecs':[{'name':'name','dataType':'STRING'},
        {'name':'tags','dataType':'INT','singleValueField':false},{'name':'doc','dataType':'JSON'}],
      'metricFieldSpecs':[{'name':'price','dataType':'BIG_DECIMAL','scale':2}],
      'dateTimeFieldSpecs':[{'name':'ts','dataType':'TIMESTAMP','format':'TIMESTAMP','granularity':'1:DAYS'}]
      """;
  private static final String AVRO =
      """
      {"type":"record","name":"r","fields":[{"name":"NAME","type":["null","string"]},
       {"name":"tags","type":{"type":"array","items":"int"}},
       {"name":"doc","type":{"type":"map","values":"long"}},
       {"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
       {"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}}]}
      """;

  @TempDir Path folder;

  private BuiltSegment build(Path file) throws IOException {
    return new Loader(folder, FIELDS, "").build(file);
  }

  private Path parquet(String select, String options) throws SQLException {
    Path file = folder.resolve("in.parquet");
    Loader.execute("copy (%s) to '%s' (%s)".formatted(select, file, options));
    return file;
  }

  private Path avro(String codec) throws IOException {
    Schema schema = new Schema.Parser().parse(AVRO);
    Path file = folder.resolve("in.avro");
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, file.toFile());
      for (int i = 0; i < 2; i++) {
        writer.append(
            new GenericRecordBuilder(schema)
                .set("NAME", i == 0 ? "é" : null)
                .set("tags", List.of(i, -7))
                .set("doc", Map.of("k", 1L))
                .set("price", ByteBuffer.wrap(new byte[] {-123}))
                .set("ts", 1_709_251_200_123_456L)
                .build());
        writer.sync();
      }
    }
    return file;
  }

  @ParameterizedTest
  @CsvSource({"snappy,v1", "gzip,v1", "zstd,v2", "lz4_raw,v2", "uncompressed,v1"})
  void parquetKeepsEveryValue(String codec, String version) throws Exception {
    String rows =
        """
        select case when i % 7 > 0 then 'é' || i % 90 end as name, case when i % 5 > 0 then [i, -i] end as tags,
          {'k': i} as doc, (i / 4 - 99)::decimal(20, 2) as price, make_timestamp(1709251200000000 + i * 1000) as ts
        from range(5000) t(i)
        """;
    Path file =
        parquet(
            rows,
            "compression '%s', parquet_version %s, row_group_size 2048".formatted(codec, version));
    assertThat(Loader.rows(build(file)))
        .isEqualTo(
            Loader.query(
                "select columns(*)::varchar from (select * replace (to_json(doc) as doc) from ("
                    + rows
                    + "))"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      18446744073709551615::ubigint                | 18446744073709551615
      4294967295::uinteger                         | 4294967295
      -1.25::decimal(4, 2)                         | -1.25
      0.1::float                                   | 0.1
      date '1969-12-31'                            | 1969-12-31
      time '01:02:03.5'                            | 01:02:03.500
      '2024-03-01 00:00:01.000000009'::timestamp_ns | 2024-03-01T00:00:01.000000009
      uuid '00112233-4455-6677-8899-aabbccddeeff'  | 00112233-4455-6677-8899-aabbccddeeff
      map {'a': [[1], []], 'b': null}              | {"a":[[1],[]],"b":null}
      """)
  void logicalTypesKeepTheirMeaning(String value, String text) throws Exception {
    Path file = parquet("select " + value + " as name, date '2024-03-01' as ts", "format parquet");
    assertThat(Loader.rows(build(file)))
        .containsExactly(text + "|NULL|NULL|NULL|2024-03-01 00:00:00");
  }

  @Test
  void aBadValueNamesItsRecord() throws SQLException {
    Path file =
        parquet(
            "select [i * 3000000000] as tags, date '2024-03-01' as ts from range(2) t(i)",
            "format parquet");
    assertThatThrownBy(() -> build(file))
        .hasMessageStartingWith(
            "in.parquet, record 2, column 'tags': '[3000000000]' does not fit an INT");
  }

  @Test
  void theFieldsOfAnAvroRecordFillColumns() throws IOException {
    Schema geo = SchemaBuilder.record("geo").fields().requiredString("city").endRecord();
    Schema schema =
        SchemaBuilder.record("row").fields().name("geo").type().optional().type(geo).endRecord();
    Path file = folder.resolve("in.avro");
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
      writer.create(schema, file.toFile());
      writer.append(new GenericRecordBuilder(schema).build());
      writer.append(
          new GenericRecordBuilder(schema)
              .set("geo", new GenericRecordBuilder(geo).set("city", "Oslo").build())
              .build());
    }
    Loader loader =
        new Loader(folder, "'dimensionFieldSpecs':[{'name':'geo.city','dataType':'STRING'}]", "");
    assertThat(Loader.rows(loader.build(file))).containsExactly("NULL", "Oslo");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void avroKeepsEveryValue(String codec) throws IOException {
    assertThat(Loader.rows(build(avro(codec))))
        .containsExactly(
            "é|[0, -7]|{\"k\":1}|-1.23|2024-03-01 00:00:00.123456",
            "NULL|[1, -7]|{\"k\":1}|-1.23|2024-03-01 00:00:00.123456");
  }

  @Test
  void anEmptyAvroBlockIsNoEndAndAnImpossibleOneIsRefused() throws IOException {
    Path file = avro("null");
    byte[] whole = Files.readAllBytes(file);
    byte[] marker = Arrays.copyOfRange(whole, whole.length - 16, whole.length);
    byte[] blocks = Arrays.copyOfRange(whole, Bytes.indexOf(whole, marker) + 16, whole.length);
    Files.write(file, Bytes.concat(whole, new byte[] {0, 0}, marker, blocks));
    assertThat(Loader.rows(build(file))).hasSize(4);
    Files.write(file, Bytes.concat(whole, HexFormat.of().parseHex("02feffffff07"), blocks));
    assertThatThrownBy(() -> build(file)).hasMessageContaining("a block does not fit the file");
  }

  @Test
  void anAvroBlockThatUnpacksBeyondTheLimitIsRefused() throws IOException {
    Path file = avro("zstandard");
    byte[] whole = Files.readAllBytes(file);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream zstd = new ZstdOutputStream(packed)) {
      byte[] mebibyte = new byte[1 << 20];
      for (int i = 0; i < 300; i++) {
        zstd.write(mebibyte);
      }
    }
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      Encoder block = EncoderFactory.get().directBinaryEncoder(out, null);
      block.writeLong(1);
      block.writeBytes(packed.toByteArray());
      block.writeFixed(whole, whole.length - 16, 16);
    }

    assertThatThrownBy(() -> build(file))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("an unpacked block is over the limit of 128 MiB");
  }

  private List<Path> bothFormats() throws Exception {
    return List.of(
        avro("null"), parquet("select 'a' as name, date '2024-03-01' as ts", "format parquet"));
  }

  @Test
  void gzipChangesNeitherRowsNorIdentity() throws Exception {
    for (Path file : bothFormats()) {
      Path packed = folder.resolve("upload");
      try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
        Files.copy(file, out);
      }
      assertThat(Loader.rows(build(packed))).isEqualTo(Loader.rows(build(file)));
      assertThat(build(packed).origin().sha256())
          .isEqualTo(build(file).origin().sha256())
          .isEqualTo(Loader.query("select sha256(content) from read_blob('" + file + "')").get(0));
    }
  }

  @Test
  void aCutAnywhereInTheLastBlockIsRefused() throws Exception {
    for (Path file : bothFormats()) {
      byte[] whole = Files.readAllBytes(file);
      for (int cut = 1; cut <= 36; cut++) {
        Files.write(file, Arrays.copyOf(whole, whole.length - cut));
        assertThatThrownBy(() -> build(file))
            .isInstanceOf(InvalidInputException.class)
            .hasMessageContaining("cut short");
      }
    }
  }
}
