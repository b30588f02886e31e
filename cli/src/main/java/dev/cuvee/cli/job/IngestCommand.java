package dev.cuvee.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.client.ClientCommand;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.input.InputPaths;
import dev.cuvee.cli.input.ReadOptions;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.input.TableFiles;
import dev.cuvee.cli.output.ProgressBar;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.Omissions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cuvee ingest}. */
@Command(
    name = "ingest",
    description = "Load files into a table, all or none. A file that it has adds no rows.",
    footer = {
      "%nExamples:",
      "  cuvee ingest sales exports/ late.csv",
      "  cuvee ingest sales corrected.csv --replace 2024-03-01/2024-03-02"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class IngestCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table to load into.")
  String table;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files or folders.")
  List<Path> paths;

  @Option(
      names = "--replace",
      paramLabel = "INTERVAL",
      description = "Swap ALL rows of START/END (UTC, end excluded) for those of the files.")
  @Nullable String replace;

  @Mixin ReadOptions reading;

  @Override
  protected JsonNode run(PrintWriter out) throws IOException, InterruptedException {
    Interval range = replace == null ? null : Interval.parse(replace);
    List<Path> files = InputPaths.expand(paths);
    TableConfig config = fetchTable();
    SegmentNames names =
        new SegmentNames(config, null, Map.of(), TableNames.typed(config.name()), "");
    SegmentCreation creation =
        new SegmentCreation(reading.builder(config), names, new FileWorkers());
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      List<SegmentCreation.Build> builds;
      try (ProgressBar bar = output.progress("Reading")) {
        builds = creation.build(InputPaths.withProgress(files, bar), scratch);
      } catch (InvalidInputException e) {
        throw ReadOptions.inFlags(e);
      }
      List<JobSegment> segments = creation.nameAndReport(builds, out);
      if (segments.isEmpty() && range != null) {
        throw new InvalidInputException("the files have no rows, so nothing was replaced");
      }
      if (segments.isEmpty()) {
        return JsonNodeFactory.instance.objectNode().put("status", "The files have no rows");
      }
      return withOmissions(
          new SegmentPush(config.name(), segments, out).once(rest(), range), builds);
    }
  }

  private TableConfig fetchTable() throws IOException {
    JsonNode configs = rest().get("/tableConfigs/" + ControllerClient.encode(table));
    try {
      return TableFiles.parse(configs.path("offline"), configs.path("schema"));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "the stored config of %1$s cannot be used by this release: %2$s. See 'cuvee table health %1$s'"
              .formatted(table, e.getMessage()),
          e);
    }
  }

  /** Adds what each file left out, which the controller cannot know from its segment. */
  private static JsonNode withOmissions(JsonNode answer, List<SegmentCreation.Build> builds) {
    int index = 0;
    for (SegmentCreation.Build build : builds) {
      if (build.hasRows() && answer.path("segments").get(index++) instanceof ObjectNode segment) {
        Omissions omissions = build.segment().omissions();
        segment.put("file", build.input().toString()).put("skippedRows", omissions.skippedRows());
        omissions.notes().forEach(segment.withArrayProperty("notes")::add);
      }
    }
    return answer;
  }
}
