package dev.cuvee.cli.server;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;

/** A ZooKeeper server in this process. It syncs each write to disk before it answers. */
public final class ZooKeeperServer implements AutoCloseable {
  private static final long START_TIMEOUT_MS = 600_000;

  private final ZooKeeperServerEmbedded server;
  private final HostAndPort address;

  private ZooKeeperServer(ZooKeeperServerEmbedded server, HostAndPort address) {
    this.server = server;
    this.address = address;
  }

  /** Returns once it serves. Port 0 means a free one. */
  public static ZooKeeperServer start(Path folder, String host, int port) throws Exception {
    Ports.requireFree(host, port, "ZooKeeper");
    Properties config = new Properties();
    config.setProperty("dataDir", folder.toString());
    config.setProperty("clientPortAddress", host);
    config.setProperty("clientPort", Integer.toString(port));
    config.setProperty("tickTime", "1000");
    config.setProperty("forceSync", "yes");
    config.setProperty("admin.enableServer", "false");
    config.setProperty("maxClientCnxns", "0");
    config.setProperty("autopurge.purgeInterval", "1");
    config.setProperty("4lw.commands.whitelist", "ruok,srvr,mntr");
    ZooKeeperServerEmbedded server =
        ZooKeeperServerEmbedded.builder()
            .baseDir(folder)
            .configuration(config)
            .exitHandler(ExitHandler.EXIT)
            .build();
    deleteConfigCopies(folder);
    server.start(START_TIMEOUT_MS);
    int bound = HostAndPort.fromString(server.getConnectionString()).getPort();
    return new ZooKeeperServer(server, HostAndPort.fromParts(host, bound));
  }

  /** The builder writes its settings to a new file each time, and has read them back by now. */
  private static void deleteConfigCopies(Path folder) throws IOException {
    try (DirectoryStream<Path> copies =
        Files.newDirectoryStream(folder, "zookeeper.configuration*.properties")) {
      for (Path copy : copies) {
        Files.delete(copy);
      }
    }
  }

  /** As {@code host:port}. */
  public String address() {
    return address.toString();
  }

  @Override
  public void close() {
    server.close();
  }
}
