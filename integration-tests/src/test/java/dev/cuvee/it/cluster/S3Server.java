package dev.cuvee.it.cluster;

import static org.awaitility.Awaitility.await;

import dev.cuvee.cli.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * S3Proxy on loopback, in a process of its own. It checks signatures, and keeps objects as files.
 */
final class S3Server implements AutoCloseable {
  static final String KEY = "pinot.controller.storage.factory.s3.";
  static final String ACCESS_KEY = "the-access-key";
  static final String SECRET_KEY = "the-secret-key";

  final int port;
  final Path bucket;
  private final Process process;

  S3Server(Path folder) throws IOException {
    bucket = Files.createDirectories(folder.resolve("objects/bucket"));
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path config =
        Shell.write(
            folder.resolve("s3proxy.conf"),
            "s3proxy.endpoint=http://127.0.0.1:" + port,
            "s3proxy.authorization=aws-v4",
            "s3proxy.identity=" + ACCESS_KEY,
            "s3proxy.credential=" + SECRET_KEY,
            "jclouds.provider=filesystem",
            "jclouds.filesystem.basedir=" + bucket.getParent().toString().replace('\\', '/'));
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                "target/s3proxy.jar",
                "--properties",
                config.toString())
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target/s3proxy.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    await()
        .atMost(Duration.ofMinutes(1))
        .failFast("see target/s3proxy.log", () -> !process.isAlive())
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  /** They name the keys, region and endpoint, so that the SDK asks no other host. */
  static Map<String, String> settings(int port) {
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
