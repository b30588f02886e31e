package dev.cuvee.controller;

import com.google.common.primitives.Ints;
import dev.cuvee.controller.queue.timers.PropertyValues;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.controller.state.deepstore.StoreLocation;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.client.AdvertisedHost;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.security.Security;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/**
 * A controller's settings.
 *
 * @param host what it listens on
 * @param port for HTTP; 0 picks a free one
 * @param grpcPort 0 picks a free one, which the other processes learn from ZooKeeper
 * @param store the deep store
 * @param tempDir for files that are still arriving; on the deep store's disk they need no copying
 * @param standalone no other controller can use this ZooKeeper, so none is waited for
 * @param properties all the keys as given, for the parts that have settings of their own
 */
public record ControllerConfig(
    Cluster cluster,
    String host,
    int port,
    int grpcPort,
    StoreLocation store,
    Path tempDir,
    boolean standalone,
    Map<String, String> properties) {

  /** Reads Pinot's keys. Only {@code controller.data.dir} has no default. */
  public static ControllerConfig from(Map<String, String> properties) {
    String dataDir = text(properties, "controller.data.dir", "");
    boolean inS3 = S3Settings.isS3(dataDir);
    Path local = folder("controller.data.dir", inS3 ? "cuvee-data" : dataDir);
    String tempKey = "controller.local.temp.dir";
    return new ControllerConfig(
        new Cluster(
            text(properties, "controller.zk.str", "127.0.0.1:2181"),
            text(properties, "controller.helix.cluster.name", Cluster.DEFAULT_NAME),
            Security.from(properties)),
        text(properties, "controller.host", "127.0.0.1"),
        port(properties, "controller.port", "9000"),
        port(properties, "controller.grpc.port", "0"),
        inS3 ? S3Settings.from(dataDir, properties) : clock -> new LocalDeepStore(local, clock),
        folder(tempKey, text(properties, tempKey, local.toString())).resolve(".incoming"),
        PropertyValues.flag(properties, "controller.standalone").orElse(false),
        Map.copyOf(properties));
  }

  String advertisedHost() {
    return AdvertisedHost.of(host);
  }

  private static String text(Map<String, String> properties, String key, String fallback) {
    String value = properties.getOrDefault(key, "").strip();
    return value.isEmpty() ? fallback : value;
  }

  private static int port(Map<String, String> properties, String key, String fallback) {
    String value = text(properties, key, fallback);
    Integer port = Ints.tryParse(value);
    if (port == null || port < 0 || port > 65_535) {
      throw invalid(key, value, "a port from 1 to 65535, or 0 for a free one");
    }
    return port;
  }

  private static Path folder(String key, String value) {
    if (value.startsWith("file:/")) {
      return Path.of(URI.create(value.replace(" ", "%20")));
    }
    if (value.isEmpty() || value.contains("://")) {
      throw invalid(
          key,
          value,
          key.equals("controller.data.dir")
              ? "a local folder or s3://bucket/prefix"
              : "a local folder");
    }
    return Path.of(value).toAbsolutePath();
  }

  private static InvalidInputException invalid(String key, String value, String wanted) {
    return new InvalidInputException("%s is '%s'; use %s".formatted(key, value, wanted));
  }
}
