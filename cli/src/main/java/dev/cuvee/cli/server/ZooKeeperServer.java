package dev.cuvee.cli.server;

import com.google.common.net.HostAndPort;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception.SSLContextException;
import org.apache.zookeeper.server.embedded.ExitHandler;
import org.apache.zookeeper.server.embedded.ZooKeeperServerEmbedded;

/** A ZooKeeper server in this process. It syncs each write to disk before it answers. */
public final class ZooKeeperServer implements AutoCloseable {
  private static final int START_TIMEOUT_MS = 600_000;
  private static final int ASK_TIMEOUT_MS = 5_000;
  private static final long QUORUM_POLL_MS = 200;

  private final ZooKeeperServerEmbedded server;
  private final HostAndPort address;
  private final String localHost;

  private ZooKeeperServer(ZooKeeperServerEmbedded server, HostAndPort address, String localHost) {
    this.localHost = localHost;
    this.server = server;
    this.address = address;
  }

  /** Returns once it serves. Port 0 means a free one. */
  static ZooKeeperServer start(Path folder, String host, int port, Optional<Ensemble> ensemble)
      throws Exception {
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
    boolean onEveryInterface = InetAddress.getByName(host).isAnyLocalAddress();
    if (ensemble.isPresent()) {
      ensemble.get().configure(config, folder, onEveryInterface);
    } else if (Files.exists(folder.resolve("myid"))) {
      // Started alone, this member would accept writes that the other members never see.
      throw new InvalidInputException(folder + " belongs to an ensemble; give --ensemble and --id");
    }
    ZooKeeperServerEmbedded server =
        ZooKeeperServerEmbedded.builder()
            .baseDir(folder)
            .configuration(config)
            .exitHandler(ExitHandler.EXIT)
            .build();
    deleteConfigCopies(folder);
    server.start(START_TIMEOUT_MS);
    int bound = HostAndPort.fromString(server.getConnectionString()).getPort();
    ZooKeeperServer started =
        new ZooKeeperServer(
            server, HostAndPort.fromParts(host, bound), onEveryInterface ? "localhost" : host);
    while (ensemble.isPresent() && !started.ask("srvr").contains("Mode:")) {
      Thread.sleep(QUORUM_POLL_MS);
    }
    return started;
  }

  /** Its answer to a four-letter command, or nothing if it gives none. */
  String ask(String command) {
    try {
      return FourLetterWordMain.send4LetterWord(
          localHost, address.getPort(), command, false, ASK_TIMEOUT_MS);
    } catch (IOException | SSLContextException silent) {
      return "";
    }
  }

  /** ZooKeeper's builder leaves a new config file at each start, which it has already read. */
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
