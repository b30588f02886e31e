package dev.cuvee.it;

import static dev.cuvee.it.WideTable.DAY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.cuvee.it.SmallServer.Answer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.Snappy;

/**
 * Inputs on both sides of each limit in docs/ingestion.md, sent to a process with a 256 MB heap.
 */
@Tag("long")
class LoadLimitsIT {
  private static final int CELL_CHARS = 4 << 20;
  private static final int ROW_BYTES = 8 << 20;
  private static final int LIST_VALUES = 1 << 18;
  private static final int COLUMNS = 20_000;
  private static final int METADATA_BYTES = 4 << 20;
  private static final int BLOCK_MIB = 32;
  private static final String AVRO_SCHEMA =
      "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"ts\",\"type\":\"long\"},{\"name\":\"other\",\"type\":%s}]}";

  @TempDir static Path folder;
  private static SmallServer server;

  private final Random random = new Random(256);
  private WideTable table;
  private long nextTime = DAY;

  @BeforeAll
  static void start() throws IOException {
    server = new SmallServer(Files.createTempDirectory(folder, "server"), folder);
  }

  @BeforeEach
  void addTable(TestInfo test) throws Exception {
    table = new WideTable(server, test.getTestMethod().orElseThrow().getName(), "");
  }

  @AfterEach
  void theProcessIsStillThere() throws IOException {
    if (!server.isAlive()) {
      server.close();
      start();
      throw new AssertionError("The server has ended");
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void theLargestRowsOfEachFormatAreMerged() throws Exception {
    String cell = text(CELL_CHARS);
    // Each column but the list takes 8 bytes, and each "é" two.
    String rest = "é".repeat((ROW_BYTES - CELL_CHARS - 10 * 8) / 2);
    List<Long> list = LongStream.range(0, LIST_VALUES).boxed().toList();
    for (FileFormat format : FileFormat.values()) {
      accept(format, List.of(row(List.of(), cell, rest)));
      accept(format, List.of(row(list)));
    }
    table.mergeAndCheck();
  }

  @Test
  void aRowJustOverALimitIsRefusedInEachFormat() throws Exception {
    String cell = "x".repeat(CELL_CHARS);
    String rest = "é".repeat((ROW_BYTES - CELL_CHARS - 10 * 8) / 2);
    List<Long> list = Collections.nCopies(LIST_VALUES + 1, 7L);
    for (FileFormat format : FileFormat.values()) {
      send(format, List.of(row(list))).isRefused("limit of 262144 values");
      send(format, List.of(row(List.of(), cell + "x"))).isRefused("limit of 4194304 characters");
      send(format, List.of(row(List.of(), cell, rest + "x"))).isRefused("limit of 8 MiB");
    }
  }

  @Test
  void aRowThatOnlyALargerHeapTakesIsRefused() throws Exception {
    String cell = "€".repeat(16_000_000);
    send(FileFormat.CSV, List.of(row(List.of(), cell, cell))).isRefused("A larger heap");
    String part = "x".repeat(3 << 20);
    for (FileFormat format : EnumSet.range(FileFormat.CSV, FileFormat.PARQUET)) {
      send(format, List.of(row(List.of(), part, part, part)))
          .isRefused("limit of 8388608 characters");
    }
  }

  @Test
  void cellsOfEverySizeAreLoadedAtOnceAndMerged() throws Exception {
    List<Callable<Answer>> requests = new ArrayList<>();
    for (int size : new int[] {300, 5_000, 60_000, 200_000, 1 << 20}) {
      // Each format gets half of these, so that most of them fold with others.
      List<String> cells = IntStream.range(0, (8 << 20) / size).mapToObj(i -> text(size)).toList();
      for (FileFormat format : FileFormat.values()) {
        List<Map<String, Object>> rows =
            random
                .ints(cells.size() / 2, 0, cells.size())
                .mapToObj(i -> row(List.of(), cells.get(i)))
                .toList();
        requests.add(request(format, rows));
        table.expect(rows);
      }
    }
    ExecutorService clients = Executors.newCachedThreadPool();
    try {
      for (Future<Answer> answer : clients.invokeAll(requests)) {
        answer.get().isAccepted();
      }
    } finally {
      clients.shutdownNow();
    }
    table.mergeAndCheck();
  }

  @Test
  void fullRowGroupsAreLoadedPushedAndMerged() throws Exception {
    // In turn, each column holds all of a row group's text.
    List<Map<String, Object>> rows = new ArrayList<>();
    String cell = "x".repeat(1 << 20);
    for (int i = 0; i < 8 * 16; i++) {
      rows.add(row(List.of()));
      rows.get(i).put(WideTable.TEXTS.get(i / 16), i + cell);
    }
    accept(FileFormat.JSON_LINES, rows);
    // A larger heap writes 64 MiB of one column as one chunk.
    accept(
        FileFormat.SEGMENT,
        IntStream.range(0, 66).mapToObj(i -> row(List.of(), text(1 << 20))).toList());
    table.mergeAndCheck();
  }

  @Test
  void columnsDepthAndHeaders() throws Exception {
    for (int over = 0; over <= 1; over++) {
      Map<String, Object> wide = row(List.of());
      OddFiles.Parquet parquet = new OddFiles.Parquet(nextTime++);
      for (int i = 1; i < COLUMNS + over; i++) {
        wide.put(i == 1 ? "n" : "u" + i, 1L);
        parquet.withColumn("u" + i, 1);
      }
      for (FileFormat format : EnumSet.range(FileFormat.CSV, FileFormat.AVRO)) {
        check(over, send(format, List.of(wide)), "limit of 20000");
      }
      check(over, upload(parquet.bytes()), "limit of 20000");

      String name = "u".repeat((1 << 20) - "ts,".length() + over);
      check(over, upload("ts," + name + "\n" + DAY + ",1\n"), "limit of 1048576 characters");

      // The row is the first level of a JSON file.
      int lists = 999 + over;
      check(
          over,
          upload("{\"ts\":%d,\"u\":%s%s}".formatted(DAY, "[".repeat(lists), "]".repeat(lists))),
          "1000");
      String chain =
          "{\"type\":\"record\",\"name\":\"link\",\"fields\":[{\"name\":\"next\",\"type\":[\"null\",\"link\"]}]}";
      long[] links = LongStream.range(0, 1000 + over).map(i -> i == 0 ? DAY : 1).toArray();
      byte[] record = Bytes.concat(OddFiles.avroLongs(links), OddFiles.avroLongs(0));
      check(
          over,
          upload(OddFiles.avro(AVRO_SCHEMA.formatted(chain), "null", 1, record)),
          "limit of 1000 levels");
      check(
          over,
          upload(new OddFiles.Parquet(DAY).withColumn("u", 100 + over).bytes()),
          "limit of 100 levels");
    }
  }

  @Test
  void footersBlocksAndPages() throws Exception {
    String schema = AVRO_SCHEMA.formatted("{\"type\":\"fixed\",\"name\":\"f\",\"size\":%d}");
    byte[] mebibyte = new byte[1 << 20];
    byte[] time = OddFiles.avroLongs(DAY);
    System.arraycopy(time, 0, mebibyte, 0, time.length);
    String ofMebibytes = schema.formatted(mebibyte.length - time.length);
    for (int over = 0; over <= 1; over++) {
      int count = BLOCK_MIB + over;
      check(
          over,
          upload(OddFiles.avro(ofMebibytes, "zstandard", count, OddFiles.zstd(mebibyte, count))),
          "unpacked block is over the limit of 32 MiB");
      byte[] block = Bytes.concat(Collections.nCopies(count, mebibyte).toArray(byte[][]::new));
      check(
          over,
          upload(OddFiles.avro(ofMebibytes, "null", count, block)),
          "a block is over the limit of 32 MiB");

      String padding = " ".repeat(METADATA_BYTES - 1_000 + 1_000 * over);
      check(
          over,
          upload(OddFiles.avro(ofMebibytes + padding, "null", 1, mebibyte)),
          "limit of 4 MiB");
      OddFiles.Parquet parquet = new OddFiles.Parquet(DAY);
      parquet.footer.setCreated_by(padding);
      check(over, upload(parquet.bytes()), "limit of 4 MiB");

      String pages = "select %d + i as ts, i || repeat('x', 1 << 20) as c0 from range(%d) t(i)";
      check(
          over,
          upload(FileFormat.writeParquet(pages.formatted(DAY, 47 + over), newFile())),
          "limit of 48 MiB");
    }
  }

  @Test
  void aSmallParquetFileWithHugePagesIsRefused() throws Exception {
    String texts =
        WideTable.TEXTS.stream()
            .map(text -> "i || repeat('x', 200000) as " + text)
            .collect(joining(", "));
    String query = "select %d + i as ts, %s from range(160) t(i)".formatted(DAY, texts);
    Path file =
        FileFormat.writeParquet(query, Files.createTempDirectory(folder, "pages").resolve("in"));
    assertThat(Files.size(file)).isLessThan(100_000);
    String limit = "is over the limit of 48 MiB";
    upload(file).isRefused(limit);
    upload(FileFormat.gzip(Files.copy(file, newFile()))).isRefused(limit);

    for (CuveeProcess command :
        List.of(
            server.run("ingest", table.name, file, "--controller", server.url()),
            server.run(
                "table", "create", "guessed", "--from", file, "--controller", server.url()))) {
      assertThat(command.exitCode()).isNotZero();
      assertThat(command.err()).contains(limit);
    }
    String job = "\"batchIngestionConfig\": {\"batchConfigMaps\": [{\"inputDirURI\": \"%s\"}]}";
    WideTable fromFolder = new WideTable(server, "fromFolder", job.formatted(file.getParent()));
    assertThat(server.runTask("SegmentGenerationAndPushTask", fromFolder.name, "FAILED"))
        .contains(limit);
  }

  @Test
  void countsInADamagedFileAreNotTrusted() throws Exception {
    String billion = "8094ebdc03";
    // A list of a hundred million schema elements.
    upload(OddFiles.parquet(new byte[0], hex("150219fc80c2d72f"))).isRefused("damaged");
    // A billion deltas, of which the one that is read is no time; a run of half a billion bytes; a
    // prefix of a billion bytes.
    upload(
            new OddFiles.Parquet(
                    Type.INT64, Encoding.DELTA_BINARY_PACKED, hex("800104" + billion + "00"))
                .bytes())
        .isRefused("outside 1971 to 2071");
    upload(new OddFiles.Parquet(Type.BOOLEAN, Encoding.RLE, hex("04000000ffffff3f")).bytes())
        .isRefused("damaged");
    upload(
            new OddFiles.Parquet(
                    Type.BYTE_ARRAY,
                    Encoding.DELTA_BYTE_ARRAY,
                    hex("80010401" + billion + "8001040100"))
                .bytes())
        .isRefused("damaged");
    OddFiles.Parquet page = new OddFiles.Parquet(DAY);
    page.header.setUncompressed_page_size((256 << 20) + 1);
    upload(page.bytes()).isRefused("a page is over the limit of 256 MiB");

    String schema = AVRO_SCHEMA.formatted("\"string\"");
    upload(Bytes.concat("Obj\1".getBytes(UTF_8), OddFiles.avroLongs(1, 1 << 30)))
        .isRefused("limit of 4 MiB");
    upload(OddFiles.avro(schema, "null", 1, OddFiles.avroLongs(DAY, 1 << 30)))
        .isRefused("limit of 4194304");
    upload(
            OddFiles.avro(
                schema,
                "snappy",
                1,
                Bytes.concat(Snappy.compress(new byte[33 << 20]), new byte[4])))
        .isRefused("limit of 32 MiB");
  }

  @Test
  void valuesThatMultiplyAreRefused() throws Exception {
    String transform = "{\"columnName\": \"%s\", \"transformFunction\": \"%s\"}";
    String doublings =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    transform.formatted(
                        i == 39 ? "c1" : "t" + (i + 1), "concat(t%d, t%<d)".formatted(i)))
            .collect(joining(","));
    String scan = transform.formatted("c2", "jsonPathString(doc, '$..*')");
    WideTable computed =
        new WideTable(
            server, "computed", "\"transformConfigs\": [%s, %s]".formatted(doublings, scan));
    server
        .upload(computed.name, "ts,t0\n%d,x\n".formatted(DAY).getBytes(UTF_8))
        .isRefused("over the limit");
    for (String doc :
        List.of(
            "[" + "{},".repeat(1 << 20) + "0]",
            "[".repeat(900) + "0,".repeat(200_000) + "0" + "]".repeat(900))) {
      server
          .upload(computed.name, "ts,doc\n%d,\"%s\"\n".formatted(DAY, doc).getBytes(UTF_8))
          .isRefused("over the limit");
    }

    upload("{\"ts\":%d,\"c0\":{\"a\":\"%s\"}}".formatted(DAY, "\\u0001".repeat(1 << 20)))
        .isRefused("limit of 4194304");
    String key = "k".repeat(40_000);
    upload(
            IntStream.range(0, 200)
                .mapToObj(i -> "{\"ts\":%d,\"u\":{\"%s%d\":1}}".formatted(DAY, key, i))
                .collect(joining()))
        .isRefused("long keys");
  }

  @Test
  void aLongDefaultCountsAsAValue() throws Exception {
    server.addTable(
        "{\"schemaName\": \"filled\", \"dimensionFieldSpecs\": [{\"name\": \"id\", \"dataType\": \"INT\"}, {\"name\": \"text\", \"dataType\": \"STRING\", \"defaultNullValue\": \"%s\"}]}"
            .formatted("x".repeat(100_000)),
        "{\"tableName\": \"filled\", \"tableType\": \"OFFLINE\"}");
    server.upload("filled", ("id\n" + "1\n".repeat(3_000)).getBytes(UTF_8)).isAccepted();
    assertThat(server.rows("select count(text) from filled")).isEqualTo("[[3000]]");
  }

  @Test
  void aSegmentOfTooManyChunksIsRefused() throws Exception {
    String fields =
        IntStream.range(0, 2048)
            .mapToObj("{\"name\": \"c%d\", \"dataType\": \"LONG\"}"::formatted)
            .collect(joining(","));
    server.addTable(
        "{\"schemaName\": \"many\", \"dimensionFieldSpecs\": [%s]}".formatted(fields),
        "{\"tableName\": \"many\", \"tableType\": \"OFFLINE\"}");
    // A row group holds 1,024 of these rows.
    for (int over = 0; over <= 1; over++) {
      String csv = "c0\n" + "1\n".repeat(16 * 1024 + over);
      check(over, server.upload("many", csv.getBytes(UTF_8)), "limit of 32768 column chunks");
    }
  }

  @Test
  void aSegmentWhoseFooterUnderstatesItsSizeIsRefused() throws Exception {
    Path segment =
        table.segmentOf(FileFormat.CSV.write(List.of(row(List.of(), text(1_000))), newFile()));
    byte[] whole = Files.readAllBytes(segment);
    Files.write(
        segment,
        OddFiles.withChunks(whole, chunk -> chunk.setSize_statistics(new SizeStatistics())));
    server.push(table.name, segment).isRefused("is not of the size that the footer gives");
    Files.write(segment, OddFiles.withChunks(whole, chunk -> {}));
    server.push(table.name, segment).isAccepted();
  }

  @Test
  void aJobOfTooManyFilesIsRefused() throws Exception {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(archive)) {
      zip.putNextEntry(new ZipEntry("n".repeat(60_000)));
    }
    String path = "/v2/segments/batch?tableName=" + table.name + "&count=";
    server
        .post(path + 8193, "application/zip", archive.toByteArray())
        .isRefused("limit of 8192 files");
    server
        .post(path + 8192, "application/zip", archive.toByteArray())
        .isRefused("limit of 1024 characters");
  }

  private static void check(int over, Answer answer, String limit) {
    if (over == 0) {
      answer.isAccepted();
    } else {
      answer.isRefused(limit);
    }
  }

  private void accept(FileFormat format, List<Map<String, Object>> rows) throws Exception {
    send(format, rows).isAccepted();
    table.expect(rows);
  }

  private Answer send(FileFormat format, List<Map<String, Object>> rows) throws Exception {
    return request(format, rows).call();
  }

  /** A file is gzipped by chance. */
  private Callable<Answer> request(FileFormat format, List<Map<String, Object>> rows)
      throws Exception {
    if (format == FileFormat.SEGMENT) {
      Path segment = table.segmentOf(format.write(rows, newFile()));
      return () -> server.push(table.name, segment);
    }
    Path plain = format.write(rows, newFile());
    Path file = random.nextInt(3) == 0 ? FileFormat.gzip(plain) : plain;
    return () -> upload(file);
  }

  private Answer upload(Path file) throws Exception {
    return server.upload(table.name, file);
  }

  private Answer upload(byte[] content) throws Exception {
    return server.upload(table.name, content);
  }

  private Answer upload(String content) throws Exception {
    return upload(content.getBytes(UTF_8));
  }

  private Path newFile() {
    return folder.resolve(table.name + nextTime++);
  }

  private Map<String, Object> row(List<Long> tags, String... texts) {
    return WideTable.row(nextTime++, tags, texts);
  }

  /** Text that hardly compresses. */
  private String text(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return Base64.getUrlEncoder().encodeToString(bytes).substring(0, length);
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
