package dev.cuvee.it;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of {@code bin/cuvee}, with its output in files. */
public record CuveeProcess(Process process, Path outFile, Path errFile) {
  private static final Pattern READY = Pattern.compile("is ready at (\\S+)\\n");

  /** Waits until the server is ready, and returns the address that it printed. */
  public String address() throws IOException {
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> READY.matcher(out()).find() || !process.isAlive());
    Matcher ready = READY.matcher(out());
    assertThat(ready.find()).as("a ready line; standard error has: %s", err()).isTrue();
    return ready.group(1);
  }

  int exitCode() throws InterruptedException {
    assertThat(process.waitFor(3, MINUTES)).as("the process ends").isTrue();
    return process.exitValue();
  }

  /** Waits for exit code 0, and returns the output. */
  public String succeeds() throws IOException, InterruptedException {
    int code = exitCode();
    assertThat(code).as("the exit code; standard error has: %s", err()).isZero();
    return out();
  }

  void terminate() throws InterruptedException {
    process.destroy();
    exitCode();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  String out() throws IOException {
    return Files.readString(outFile);
  }

  String err() throws IOException {
    return Files.readString(errFile);
  }
}
