package dev.cuvee.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A reader's bash at the top of a scratch checkout. It keeps variables and files from one block to
 * the next, and ends at the first command that fails.
 */
final class Terminal implements AutoCloseable {
  private static final String USUAL_ADDRESS = "localhost:9000";
  private static final Pattern ADDRESS =
      Pattern.compile("(?<=://)[\\w.:-]+|\\b(?!rsa:)[\\w.-]+:\\d{4,5}\\b");
  private static final Pattern START =
      Pattern.compile("(?m)^((?:\\w+=\\S+ )*bin/cuvee start\\b[^#&\n]*).*\n\\z");
  private static final Pattern FAILS_ON_PURPOSE =
      Pattern.compile("(?m)^(.+?) +# .*exits with (\\d)$");
  private static final List<String> LINKED = List.of("bin", "cli", "docker");

  private final Path folder;
  private final Path checkout;
  private final Process bash;

  /** What runs in the background outlives a shell that fails, and is then no descendant of it. */
  private final List<ProcessHandle> started = new ArrayList<>();

  /** Until there is a cluster, one that nobody can listen on. */
  private int port;

  private int steps;

  Terminal(Path folder) throws IOException {
    this.folder = folder;
    checkout = Files.createDirectory(folder.resolve("checkout"));
    for (String name : LINKED) {
      Files.createSymbolicLink(checkout.resolve(name), Path.of(name).toAbsolutePath());
    }
    copyExamples();
    Files.writeString(folder.resolve(".curlrc"), "fail\nsilent\nshow-error\nnoproxy = \"*\"\n");

    ProcessBuilder shell = new ProcessBuilder("bash", "-e", "-o", "pipefail");
    Map<String, String> environment = shell.directory(checkout.toFile()).environment();
    String java = System.getProperty("java.home");
    environment.keySet().removeIf(name -> name.startsWith("CUVEE_"));
    environment.put("CUVEE_CONTROLLER", "http://" + address());
    environment.put("JAVA_HOME", java);
    environment.put("PATH", java + "/bin:" + environment.get("PATH"));
    environment.put("CUVEE_CACHE", Path.of("cli/target/class-cache").toAbsolutePath().toString());
    environment.put("CURL_HOME", folder.toString());
    environment.put(
        "CUVEE_JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
    bash = shell.start();
  }

  static boolean startsACluster(ShellBlock block) {
    return START.matcher(block.commands()).find();
  }

  /** Runs a block that ends in {@code bin/cuvee start}, on a free port, and returns its URL. */
  String start(ShellBlock block) throws IOException {
    Path log = Files.createFile(folder.resolve("cluster.log"));
    run(
        block,
        START
            .matcher(block.commands())
            .replaceFirst("$1 --port 0 >../cluster.log 2>&1 || kill \\$\\$ &\n"));
    String url = new CuveeProcess(bash, log, log).address();
    started.addAll(bash.descendants().toList());
    pointAt(url);
    check(block, Files.readString(log));
    return url;
  }

  /** From now on, this cluster stands in for localhost:9000. */
  void pointAt(String url) throws IOException {
    port = URI.create(url).getPort();
    copyExamples();
    type("export CUVEE_CONTROLLER=" + url);
  }

  void run(ShellBlock block) throws IOException {
    check(block, run(block, block.commands()));
  }

  private String run(ShellBlock block, String commands) throws IOException {
    assertThat(ADDRESS.matcher(commands).results().map(MatchResult::group))
        .as("the addresses in %s, which must be those of the test's own cluster", block)
        .allMatch(USUAL_ADDRESS::equals);
    Path script = folder.resolve(++steps + ".sh");
    Path output = folder.resolve(steps + ".out");
    Path done = folder.resolve(steps + ".done");
    Files.writeString(
        script,
        FAILS_ON_PURPOSE
            .matcher(commands.replace(USUAL_ADDRESS, address()))
            .replaceAll("code=0; $1 || code=\\$?; [ \\$code = $2 ]"));
    type("source '%s' </dev/null >'%s' 2>&1; : >'%s'".formatted(script, output, done));
    await(block.place())
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(3))
        .until(() -> Files.exists(done) || !bash.isAlive());
    String printed = Files.readString(output);
    assertThat(bash.isAlive()).withFailMessage("%s failed:%n%s", block, printed).isTrue();
    return printed;
  }

  private void check(ShellBlock block, String printed) {
    String asTheReaderSeesIt = printed.replace(":" + port, ":9000");
    assertThat(block.shows(asTheReaderSeesIt))
        .withFailMessage("%s shows other output than:%n%s", block, asTheReaderSeesIt)
        .isTrue();
  }

  private String address() {
    return "localhost:" + port;
  }

  private void type(String line) throws IOException {
    bash.getOutputStream().write((line + "\n").getBytes(UTF_8));
    bash.getOutputStream().flush();
  }

  /** A job spec among them names the controller. */
  private void copyExamples() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("examples"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = checkout.resolve(file);
        Files.createDirectories(copy.getParent());
        Files.writeString(copy, Files.readString(file).replace(USUAL_ADDRESS, address()));
      }
    }
  }

  @Override
  public void close() throws IOException {
    started.addAll(bash.descendants().toList());
    started.forEach(ProcessHandle::destroyForcibly);
    bash.destroyForcibly().onExit().join();
    for (String name : LINKED) {
      Files.delete(checkout.resolve(name));
    }
  }
}
