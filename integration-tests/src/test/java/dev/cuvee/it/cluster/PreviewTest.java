package dev.cuvee.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Each preview is held against what the task then does. */
final class PreviewTest {
  private static final List<List<String>> LADDERS =
      List.of(
          List.of("rollup", "rollup"),
          List.of("dedup", "dedup"),
          List.of("concat", "rollup"),
          List.of("dedup", "rollup"),
          List.of("rollup", "concat"),
          List.of("concat", "dedup"),
          List.of("concat", "concat"));
  @TempDir static Path base;
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Shell cuvee = new Shell("--controller", CLUSTER.url());
  private final ControllerClient rest = new ControllerClient(CLUSTER.url());

  private interface Work {
    void run() throws IOException;
  }

  @Test
  void randomTablesEndAsForetold() throws IOException {
    for (int seed = 0; seed < Integer.getInteger("seeds", LADDERS.size()); seed++) {
      String table = "random" + seed;
      RandomEvents events = new RandomEvents(rest, table, seed);
      events.load();
      events.load();
      events.evolve();
      events.load();
      List<String> types = LADDERS.get(seed % LADDERS.size());
      String zone = seed % 2 == 0 ? "America/New_York" : "UTC";
      String keys =
          events.level("day", "1d", types.get(0), zone)
              + ", "
              + events.level("long", seed % 4 < 2 ? "P1W" : "P1M", types.get(1), zone);
      String path = "/tasks/preview?taskType=MergeRollupTask&tableName=" + table;

      JsonNode candidate = events.send("POST", path, "{" + keys + "}");
      assertThat(events.send("POST", path, events.config(keys))).isEqualTo(candidate);
      assertThat(rest.get("/tables/" + table).toString()).doesNotContain("MergeRollupTask");
      events.send("PUT", "/tables/" + table, events.config(keys));
      assertThat(rest.post(path)).isEqualTo(candidate);
      assertForetold(table, candidate, () -> cuvee.ok("schedule", table, "--wait"));
      assertThat(rest.post(path).path("subtasks").asInt()).isZero();

      events.load();
      assertForetold(table, rest.post(path), () -> cuvee.ok("schedule", table, "--wait"));
    }
  }

  @Test
  void theCommandSaysWhatIsLostAndWhatWaits() throws IOException {
    createSales("sales", "2070-01-01 10:00,a,1");
    assertThat(cuvee.ok("preview", "sales")).contains("No detail is lost");
    Path rollup =
        json(
            """
            {'day.bucketTimePeriod': '1d', 'day.mergeType': 'rollup', 'n.aggregationType': 'max',
             'day.roundBucketTimePeriod': '1h', 'day.eraseDimensionValues': 'shop'}
            """);
    assertThat(cuvee.ok("preview", "sales", "--config", rollup))
        .containsPattern("Table +3 +6 ")
        .containsPattern("Input +2 +5 ")
        .containsPattern("Output +1 +2 ")
        .containsPattern("day +2024-03-01T00:00:00Z +2024-03-02T00:00:00Z +2 +5 +\\d+ +1 +2 ")
        .containsPattern("day +2070-01-01T00:00:00Z .* 1 +not over yet")
        .contains(
            "'ts' is rounded down to 1h",
            "Every value of 'shop' is erased",
            "folds 3 of 5 rows",
            "max(n)",
            "The row counts are exact");
    JsonNode answer = cuvee.json("preview", "sales", "--config", rollup);
    assertThat(answer.at("/waiting/0/reason").asText()).isEqualTo("NOT_DUE");
    assertThat(answer.at("/losses/0/aggregations/n").asText()).isEqualTo("max");
    Path dedup = json("{'day.bucketTimePeriod': '1d', 'day.mergeType': 'dedup'}");
    assertThat(cuvee.json("preview", "sales", "--config", dedup).at("/losses/0/duplicateRows"))
        .hasToString("1");
    assertThat(rest.get("/tasks/MergeRollupTask/sales/state")).isEmpty();
  }

  @Test
  void aCompactionIsForetoldThroughItsCutsAndFilter() throws IOException {
    RandomEvents events = new RandomEvents(rest, "compacted", 1);
    for (int segment = 0; segment < 4; segment++) {
      events.load();
    }
    String spec =
        """
        {'type': 'compact', 'dataSource': 'compacted', 'interval': '2024-03-09/2024-03-11',
         'granularitySpec': {'segmentGranularity': 'day', 'queryGranularity': 'day', 'rollup': true},
         'metricsSpec': [{'type': 'count', 'name': 'events'}],
         'transformSpec': {'filter': {'type': 'selector', 'dimension': 'page', 'value': '%s'}}}
        """;
    Path none = json(spec.formatted("nowhere"));
    assertThat(cuvee.json("compact", none, "--preview").path("losses")).isEmpty();
    Path home = json(spec.formatted("home"));
    JsonNode preview = cuvee.json("compact", home, "--preview");
    assertThat(cuvee.json("preview", "compacted", "--config", home)).isEqualTo(preview);
    assertThat(rest.get("/schemas/compacted").toString()).doesNotContain("events");
    assertThat(preview.at("/losses/0/filteredRows").asLong()).isPositive();
    assertForetold("compacted", preview, () -> cuvee.ok("compact", home, "--wait"));
  }

  @Test
  void aPurgeIsToldHowManyRowsItDeletes() throws IOException {
    createSales("purged", "2024-03-02 10:00,b,1");
    Path order = json("{'taskConfigs': {'where': 'n = 1'}}");
    JsonNode preview = cuvee.json("preview", "purged", "--type", "PurgeTask", "--config", order);
    assertThat(preview.at("/losses/0/filteredRows").asLong()).isEqualTo(3);
    cuvee.refused("purge", "purged", "--where", "n = 1");
    assertThat(cuvee.out).contains("Rows that match: 3");
    assertForetold(
        "purged",
        preview,
        () -> cuvee.ok("purge", "purged", "--where", "n = 1", "--yes", "--wait"));

    Path plain = json("{'taskConfigs': {}}");
    assertThat(cuvee.ok("preview", "purged", "--type", "RefreshSegmentTask", "--config", plain))
        .containsPattern("Output +2 +3 ")
        .contains("No detail is lost");
  }

  @Test
  void aCandidateIsRefusedAsASaveWouldBe() throws IOException {
    createSales("refusing");
    Map.of(
            "{'day.bucketTimePeriod': 'often'}", "often",
            "{'day.bucketTimePeriod': '1d', 'day.eraseDimensionValues': 'nope'}", "nope",
            "{'day.bucketTimePeriod': '1d', 'schedule': 'at noon'}", "at noon",
            "{'tableName': 'other', 'tableType': 'OFFLINE'}", "other",
            "{'tableName': 'refusing', 'tableType': 'OFFLINE'}", "timeColumnName cannot change",
            "{'tableName': 'refusing', 'tableType': 'OFFLINE', 'segmentsConfig': {'timeColumnName': 'ts'}}",
                "has no MergeRollupTask",
            "{'task': {}}", "without a tableName",
            "{'type': 'compact', 'dataSource': 'other', 'interval': '2024/2025'}", "other",
            "[]", "JSON object",
            "{", "not JSON")
        .forEach(
            (body, cause) ->
                assertThat(cuvee.refused("preview", "refusing", "--config", json(body)))
                    .contains(cause));
    assertThat(cuvee.refused("preview", "missing")).contains("not found");
    assertThat(cuvee.refused("preview", "refusing", "--type", "Nope")).contains("Nope");
    assertThatThrownBy(() -> rest.post("/tasks/preview")).hasMessageContaining("tableName");
  }

  @Test
  void aDamagedSegmentIsNamedAndTheAnswerIsNotCalledExact() throws IOException {
    createSales("damaged");
    Files.write(files("damaged").iterator().next(), new byte[100]);
    Path dedup = json("{'day.bucketTimePeriod': '1d', 'day.mergeType': 'dedup'}");
    JsonNode preview = cuvee.json("preview", "damaged", "--config", dedup);
    assertThat(preview.path("exact").asBoolean()).isFalse();
    assertThat(preview.path("notes").toString()).contains("could not be worked out", "damaged_");
  }

  private void createSales(String table, String... furtherSegments) throws IOException {
    Path folder = base.resolve(table);
    String header = "ts,shop,n";
    Shell.write(folder.resolve("a.csv"), header, "2024-03-01 10:00,a,1", "2024-03-01 10:30,b,2");
    Shell.write(
        folder.resolve("b.csv"),
        header,
        "2024-03-01 10:00,a,1",
        "2024-03-01 10:40,b,3",
        "2024-03-01 11:00,b,3");
    cuvee.ok("table", "create", table, "--from", folder, "--bucket", "1d");
    for (int i = 0; i < furtherSegments.length; i++) {
      Shell.write(folder.resolve(i + ".csv"), header, furtherSegments[i]);
    }
    cuvee.ok("ingest", table, folder);
  }

  private static Path json(String text) {
    try {
      return Files.writeString(Files.createTempFile(base, "", ".json"), text.replace('\'', '"'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void assertForetold(String table, JsonNode preview, Work task) throws IOException {
    Set<Path> before = files(table);
    task.run();
    Set<Path> after = files(table);
    Set<Path> inputs = Sets.difference(before, after);
    Set<Path> outputs = Sets.difference(after, before);
    List<SegmentSummary> written = summaries(outputs);
    assertThat(inputs).isNotEmpty();
    assertThat(preview.path("exact").asBoolean()).as("%s", preview).isTrue();
    List<JsonNode> buckets = preview.path("buckets").valueStream().toList();
    Map.of(
            "inputSegments", (long) inputs.size(),
            "inputRows", rows(summaries(inputs)),
            "inputBytes", bytes(inputs),
            "estimatedOutputRows", rows(written))
        .forEach(
            (key, real) -> {
              assertThat(preview.path(key).asLong()).as("%s of %s", key, preview).isEqualTo(real);
              assertThat(sum(buckets, key))
                  .as("the buckets' %s in %s", key, preview)
                  .isEqualTo(real);
            });
    long lost = 0;
    for (String key : List.of("foldedRows", "duplicateRows", "filteredRows")) {
      lost += sum(preview.path("losses").valueStream().toList(), key);
    }
    assertThat(lost).isEqualTo(rows(summaries(inputs)) - rows(written));
    assertThat(preview.path("estimatedOutputBytes").asLong())
        .as(table)
        .isCloseTo(bytes(outputs), withinPercentage(15));
    for (JsonNode bucket : buckets) {
      List<JsonNode> within =
          buckets.stream()
              .filter(b -> holds(bucket, b.path("startMs").asLong(), b.path("endMs").asLong() - 1))
              .toList();
      assertThat(sum(within, "estimatedOutputRows"))
          .as("%s in %s", bucket, preview)
          .isEqualTo(rows(written.stream().filter(segment -> holds(bucket, segment)).toList()));
    }
  }

  private static boolean holds(JsonNode bucket, SegmentSummary segment) {
    TimeRange time = Objects.requireNonNull(segment.time());
    return holds(bucket, time.startMs(), time.endMs());
  }

  private static boolean holds(JsonNode bucket, long firstMs, long lastMs) {
    return bucket.path("startMs").asLong() <= firstMs && lastMs < bucket.path("endMs").asLong();
  }

  private Set<Path> files(String table) throws IOException {
    return rest.get("/tables/" + table + "/snapshot")
        .path("segments")
        .valueStream()
        .map(segment -> Path.of(URI.create(segment.path("uri").asText())))
        .collect(Collectors.toSet());
  }

  private static List<SegmentSummary> summaries(Set<Path> files) throws IOException {
    List<SegmentSummary> summaries = new ArrayList<>();
    for (Path file : files) {
      summaries.add(SegmentReader.open(file).summary());
    }
    return summaries;
  }

  private static long rows(List<SegmentSummary> segments) {
    return segments.stream().mapToLong(SegmentSummary::rows).sum();
  }

  private static long bytes(Set<Path> files) {
    return files.stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private static long sum(List<JsonNode> objects, String key) {
    return objects.stream().mapToLong(object -> object.required(key).asLong()).sum();
  }
}
