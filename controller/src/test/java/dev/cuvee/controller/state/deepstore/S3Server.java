package dev.cuvee.controller.state.deepstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * S3Proxy on loopback, in a process of its own. It checks signatures, and keeps objects as files.
 */
public final class S3Server implements AutoCloseable {
  static final String KEY = "pinot.controller.storage.factory.s3.";
  public static final String ACCESS_KEY = "the-access-key";
  public static final String SECRET_KEY = "the-secret-key";

  /** The server picks a free port, and logs it once it listens. */
  private static final Pattern LISTENING =
      Pattern.compile("Started .*127\\.0\\.0\\.1:([1-9]\\d*)}");

  public final int port;
  public final Path bucket;
  private final Process process;

  public S3Server(Path folder) throws IOException {
    this(folder, /* takesAnyHeader= */ false);
  }

  /** By default it refuses the newer headers of Amazon's SDK, as many servers do. */
  public S3Server(Path folder, boolean takesAnyHeader) throws IOException {
    bucket = Files.createDirectories(folder.resolve("objects/bucket"));
    Path config = folder.resolve("s3proxy.conf");
    Path log = folder.resolve("s3proxy.log");
    Files.write(
        config,
        List.of(
            "s3proxy.endpoint=http://127.0.0.1:0",
            "s3proxy.authorization=aws-v4",
            "s3proxy.identity=" + ACCESS_KEY,
            "s3proxy.credential=" + SECRET_KEY,
            "s3proxy.ignore-unknown-headers=" + takesAnyHeader,
            "jclouds.provider=filesystem",
            "jclouds.filesystem.basedir=" + bucket.getParent().toString().replace('\\', '/')));
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                // The tests of other modules run in their own folders, or at the top.
                (Files.isDirectory(Path.of("controller")) ? "" : "../")
                    + "controller/target/s3proxy.jar",
                "--properties",
                config.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !process.isAlive() || LISTENING.matcher(Files.readString(log)).find());
    Matcher listening = LISTENING.matcher(Files.readString(log));
    assertThat(listening.find()).as(Files.readString(log)).isTrue();
    port = Integer.parseInt(listening.group(1));
  }

  /** They name the keys, region and endpoint, so that the SDK asks no other host. */
  public static Map<String, String> settings(int port) {
    return new HashMap<>(
        Map.of(
            KEY + "endpoint",
            "http://127.0.0.1:" + port,
            KEY + "region",
            "us-east-1",
            KEY + "accessKey",
            ACCESS_KEY,
            KEY + "secretKey",
            SECRET_KEY));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
