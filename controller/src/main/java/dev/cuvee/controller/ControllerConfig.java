package dev.cuvee.controller;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.client.Cluster;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import org.apache.commons.io.function.IOFunction;

/**
 * A controller's settings.
 *
 * @param host what it listens on
 * @param port for HTTP; 0 picks a free one
 * @param grpcPort 0 picks a free one, which the other processes learn from ZooKeeper
 * @param store opens the deep store
 * @param tempDir for files that are still arriving; on the deep store's disk they need no copying
 * @param standalone no other controller can use this ZooKeeper, so none is waited for
 * @param properties all the keys as given, for the parts that have settings of their own
 */
public record ControllerConfig(
    Cluster cluster,
    String host,
    int port,
    int grpcPort,
    IOFunction<InstantSource, DeepStore> store,
    Path tempDir,
    boolean standalone,
    Map<String, String> properties) {

  /** Reads Pinot's keys. Only {@code controller.data.dir} has no default. */
  public static ControllerConfig from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    String dataDir = settings.get("controller.data.dir").orElse("");
    boolean inS3 = S3Settings.isS3(dataDir);
    Path local =
        folder(
            "controller.data.dir",
            inS3 ? "cuvee-data" : dataDir,
            "a local folder or s3://bucket/prefix");
    String tempKey = "controller.local.temp.dir";
    return new ControllerConfig(
        Cluster.from(properties),
        settings.get("controller.host").orElse("127.0.0.1"),
        settings.port("controller.port", 9000),
        settings.port("controller.grpc.port", 0),
        inS3
            ? S3Settings.from(dataDir, properties)::open
            : clock -> new LocalDeepStore(local, clock),
        settings
            .get(tempKey)
            .map(text -> folder(tempKey, text, "a local folder"))
            .orElse(local)
            .resolve(".incoming"),
        settings.flag("controller.standalone", false),
        Map.copyOf(properties));
  }

  private static Path folder(String key, String value, String wanted) {
    if (value.startsWith("file:/")) {
      return Path.of(URI.create(value.replace(" ", "%20")));
    }
    if (value.isEmpty() || value.contains("://")) {
      throw new InvalidInputException("%s is '%s'; use %s".formatted(key, value, wanted));
    }
    return Path.of(value).toAbsolutePath();
  }
}
