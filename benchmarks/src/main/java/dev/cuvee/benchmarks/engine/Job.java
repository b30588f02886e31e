package dev.cuvee.benchmarks.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine's process is to do. It gets this as a JSON file, its first argument, and prints
 * {@link #READY} when it has set up. Then each line on its standard input names an empty folder; it
 * does the whole job into that folder, and prints {@link #READY} again.
 *
 * @param ingests whether the inputs are files to convert, rather than segments to merge
 * @param scratch a folder for spilled rows
 * @param memoryMb the limit for an engine that works outside the heap
 */
public record Job(
    @JsonProperty("schema") String schema,
    @JsonProperty("table") String table,
    @JsonProperty("sql") String sql,
    @JsonProperty("ingests") boolean ingests,
    @JsonProperty("inputs") List<String> inputs,
    @JsonProperty("scratch") String scratch,
    @JsonProperty("memoryMb") @Nullable Long memoryMb) {
  public static final String READY = "ready";

  /** The whole job, once. */
  interface Round {
    void writeTo(Path folder) throws Exception;
  }

  static Job read(String file) throws IOException {
    return Json.read(Files.readString(Path.of(file)), Job.class);
  }

  static void serve(Round round) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println(READY);
    for (String folder = requests.readLine(); folder != null; folder = requests.readLine()) {
      round.writeTo(Path.of(folder));
      System.out.println(READY);
    }
  }

  TableConfig config() {
    return TableConfig.parse(table, SchemaJson.parse(schema));
  }

  List<Path> inputFiles() {
    return inputs.stream().map(Path::of).toList();
  }

  static Path segmentOf(Path file, Path folder) {
    return folder.resolve(MoreFiles.getNameWithoutExtension(file) + ".parquet");
  }
}
