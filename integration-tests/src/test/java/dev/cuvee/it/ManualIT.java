package dev.cuvee.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.cli.Cuvee;
import dev.cuvee.cli.client.ControllerClient;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the manual's shell blocks as they are written. CONTRIBUTING.md gives the rules, and {@code
 * -Dmanual.page=undo} picks pages by a part of their name.
 */
@Tag("long")
class ManualIT {
  private static final List<String> TOOLS = List.of("bash", "curl", "jq", "openssl");

  private static final List<ExampleTable> TABLES =
      List.of(
          new ExampleTable(
              "sales",
              Pattern.compile("table create sales(?!.*--dry-run)"),
              "table create sales --from examples/sales/2024-03-01.csv --rollup 1h",
              "examples/sales"),
          new ExampleTable(
              "pageViews",
              Pattern.compile("AddTable"),
              "AddTable -exec -schemaFile examples/page-views/schema.json"
                  + " -tableConfigFile examples/page-views/table.json",
              "examples/page-views/input"));

  // Two lanes halve the time: the pages that share a cluster, and those that start their own.
  private static final ExecutorService SHARING = Executors.newSingleThreadExecutor();
  private static final ExecutorService STARTING = Executors.newSingleThreadExecutor();

  @TempDir static Path folder;
  private static Launcher cuvee;
  private static CuveeProcess sharedCluster;

  @BeforeAll
  static void start() throws IOException {
    cuvee = new Launcher(folder);
    List<String> missing = TOOLS.stream().filter(tool -> !isOnPath(tool)).toList();
    if (Boolean.getBoolean("manual.required")) {
      assertThat(missing).as("missing tools").isEmpty();
    } else if (!missing.isEmpty()) {
      System.out.println("Skipping the manual's commands, which need " + missing);
    }
    assumeTrue(missing.isEmpty(), "the manual's tools are installed");
    sharedCluster = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data"));
  }

  @AfterAll
  static void stop() {
    SHARING.shutdownNow();
    STARTING.shutdownNow();
    cuvee.close();
  }

  @TestFactory
  List<DynamicTest> theCommandsDoWhatThePagesSay() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (Page page : Page.allIn(Path.of("."))) {
      if (page.toString().contains(System.getProperty("manual.page", ""))) {
        for (List<ShellBlock> sitting : sittings(page)) {
          Future<?> result =
              (Terminal.startsACluster(sitting.get(0)) ? STARTING : SHARING)
                  .submit(() -> follow(sitting));
          tests.add(dynamicTest(sitting.get(0).place(), result::get));
        }
        for (ShellBlock block : page.shellBlocks()) {
          block.whyNotRun().ifPresent(why -> tests.add(skipped(block, why)));
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  @ParameterizedTest
  @CsvSource({
    "false | cat; echo ok, failed",
    "curl localhost:9000/tables/missing | cat; echo ok, 404",
    "echo ok # exits with 2, failed",
    "echo not ok, other output",
    "curl localhost:8099/health, own cluster"
  })
  void aBlockThatGoesWrongFails(String commands, String message, @TempDir Path scratch)
      throws IOException {
    ShellBlock block = new ShellBlock("here", commands, Optional.of("ok"), Optional.empty());
    try (Terminal terminal = new Terminal(scratch)) {
      terminal.pointAt(sharedCluster.address());

      assertThatThrownBy(() -> terminal.run(block)).hasMessageContaining(message);
    }
  }

  private static DynamicTest skipped(ShellBlock block, String why) {
    System.out.println("Not running " + block + ": " + why);
    return dynamicTest(block.place(), () -> abort(why));
  }

  /** The blocks that run, cut before each that starts a cluster. */
  private static List<List<ShellBlock>> sittings(Page page) {
    List<List<ShellBlock>> sittings = new ArrayList<>();
    for (ShellBlock block : page.shellBlocks()) {
      if (block.whyNotRun().isEmpty()) {
        if (sittings.isEmpty() || Terminal.startsACluster(block)) {
          sittings.add(new ArrayList<>());
        }
        sittings.get(sittings.size() - 1).add(block);
      }
    }
    return sittings;
  }

  private static Void follow(List<ShellBlock> blocks) throws IOException {
    try (Terminal terminal = new Terminal(Files.createTempDirectory(folder, "page"))) {
      boolean starts = Terminal.startsACluster(blocks.get(0));
      String url = starts ? terminal.start(blocks.get(0)) : sharedCluster.address();
      if (!starts) {
        terminal.pointAt(url);
        empty(new ControllerClient(url));
      }
      String commands = blocks.stream().map(ShellBlock::commands).collect(joining());
      TABLES.stream()
          .filter(table -> table.isAssumedBy(commands))
          .forEach(table -> table.load(url));
      for (ShellBlock block : blocks.subList(starts ? 1 : 0, blocks.size())) {
        terminal.run(block);
        // A cluster with TLS has users too, whom only its page knows.
        if (url.startsWith("http:")) {
          awaitTasks(new ControllerClient(url), block);
        }
      }
    }
    return null;
  }

  /** A call that begins a task succeeds even if the task then fails. */
  private static void awaitTasks(ControllerClient rest, ShellBlock block) throws IOException {
    for (JsonNode type : rest.get("/tasks/tasktypes")) {
      String path = "/tasks/" + type.asText() + "/taskstates";
      String states =
          await()
              .pollDelay(Duration.ZERO)
              .atMost(Duration.ofMinutes(1))
              .until(
                  () -> rest.get(path).toString(),
                  now -> !now.matches(".*(NOT_STARTED|IN_PROGRESS).*"));
      assertThat(states).as("the tasks after %s", block).doesNotContain("FAILED", "TIMED_OUT");
    }
  }

  private static void empty(ControllerClient rest) throws IOException {
    for (JsonNode table : rest.get("/tables").path("tables")) {
      rest.delete("/tableConfigs/" + table.asText());
    }
    for (JsonNode type : rest.get("/tasks/tasktypes")) {
      rest.delete("/tasks/" + type.asText());
    }
  }

  private static boolean isOnPath(String tool) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, tool)));
  }

  /** A table that a page may use without creating it. */
  private record ExampleTable(String name, Pattern ownCreation, String creation, String files) {
    boolean isAssumedBy(String commands) {
      return commands.contains(name) && !ownCreation.matcher(commands).find();
    }

    /** In this process, which is warm. */
    void load(String url) {
      for (String command : List.of(creation, "ingest " + name + " " + files)) {
        StringWriter printed = new StringWriter();
        String[] arguments =
            Stream.concat(
                    Pattern.compile(" ").splitAsStream(command), Stream.of("--controller", url))
                .toArray(String[]::new);
        int code =
            Cuvee.commandLine()
                .setOut(new PrintWriter(printed, true))
                .setErr(new PrintWriter(printed, true))
                .execute(arguments);
        assertThat(code).as("%s: %s", command, printed).isZero();
      }
    }
  }
}
