package dev.cuvee.controller.state.zookeeper;

import static dev.cuvee.controller.state.zookeeper.Znodes.ANY_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.zookeeper.Znodes.Change;
import dev.cuvee.controller.state.zookeeper.Znodes.Create;
import dev.cuvee.controller.state.zookeeper.Znodes.Delete;
import dev.cuvee.controller.state.zookeeper.Znodes.Update;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * One term's access to {@code /<cluster>/catalog/<shard>/<key>}.
 *
 * <p>Each transaction also writes a token of its own to the epoch znode, on condition that the
 * znode's version is the one this term left there. A new term begins with an unconditional write,
 * which fences every earlier one. If a transaction is resent after a lost reply, the token shows
 * whether the first copy was applied.
 *
 * <p>Versions start again from zero when ZooKeeper's data is lost, so a former leader's version can
 * come round again. Each transaction therefore also writes to a child of the epoch znode, whose
 * random name is lost with the data.
 */
public final class ZooKeeperStore implements MetadataStore {
  /** Keeps each child list under ZooKeeper's limit up to several million records. */
  static final int SHARDS = 1024;

  private static final String TAKEN_OVER = "Another controller has taken over";

  private final Znodes znodes;
  private final Cluster cluster;
  private final String catalogPath;
  private final String epochPath;
  private final String incarnationPath;
  private final Set<String> shardPaths = new HashSet<>();
  private final Set<String> keys = new HashSet<>();
  private int epochVersion;
  private @Nullable StoreReading adopted;

  private ZooKeeperStore(Znodes znodes, Cluster cluster) throws Exception {
    this.znodes = znodes;
    this.cluster = cluster;
    catalogPath = catalogPath(cluster);
    epochPath = epochPath(cluster);
    znodes.ensure(catalogPath);
    znodes.ensure(epochPath);
    String incarnation =
        znodes.children(epochPath).stream().findAny().orElseGet(() -> UUID.randomUUID().toString());
    incarnationPath = epochPath + "/" + incarnation;
    znodes.ensure(incarnationPath);
    epochVersion = znodes.transact(new Update(epochPath, newToken(), ANY_VERSION), List.of());
  }

  /** Begins a term. No earlier term can write once this returns. */
  public static ZooKeeperStore beginTerm(CuratorFramework curator, Cluster cluster)
      throws IOException {
    return beginTerm(new CuratorZnodes(curator), cluster);
  }

  public static ZooKeeperStore beginTerm(Znodes znodes, Cluster cluster) throws IOException {
    return call(() -> new ZooKeeperStore(znodes, cluster));
  }

  static String catalogPath(Cluster cluster) {
    return cluster.rootPath() + "/catalog";
  }

  static String epochPath(Cluster cluster) {
    return cluster.rootPath() + "/epoch";
  }

  /**
   * Whether the write that began this term is the only one since the reading was begun. If so,
   * {@link #readAll} returns its values.
   */
  public synchronized boolean adopt(StoreReading reading) {
    boolean isCurrent =
        reading.epochVersion() + 1 == epochVersion
            && reading.incarnations().stream()
                .anyMatch(name -> incarnationPath.equals(epochPath + "/" + name));
    adopted = isCurrent ? reading : null;
    return isCurrent;
  }

  /** Tells minions and brokers where this term's leader listens. */
  synchronized void announce(Address leader) throws IOException {
    String path = cluster.leaderPath();
    ByteString address = leader.toByteString();
    boolean first = call(() -> znodes.find(path)).isEmpty();
    transact(List.of(first ? new Create(path, address) : new Update(path, address, ANY_VERSION)));
  }

  @Override
  public synchronized Map<String, ByteString> readAll() throws IOException {
    StoreReading reading = adopted != null ? adopted : call(() -> StoreReading.of(znodes, cluster));
    adopted = null;
    // The reads are not atomic. They are consistent only if no later term began meanwhile.
    if (call(() -> znodes.find(epochPath))
            .filter(epoch -> epoch.version() == epochVersion)
            .isEmpty()
        || call(() -> znodes.find(incarnationPath)).isEmpty()) {
      throw new IOException(TAKEN_OVER);
    }
    shardPaths.addAll(reading.shardPaths());
    keys.addAll(reading.values().keySet());
    return reading.values();
  }

  @Override
  public synchronized void write(List<Write> writes) throws IOException {
    List<Change> changes = new ArrayList<>();
    writes.forEach(write -> addChanges(write, changes));
    transact(changes);
  }

  private void transact(List<Change> writes) throws IOException {
    List<Change> changes = new ArrayList<>(writes);
    changes.add(new Update(incarnationPath, ByteString.EMPTY, ANY_VERSION));
    Update fence = new Update(epochPath, newToken(), epochVersion);
    epochVersion =
        call(
            () -> {
              try {
                return znodes.transact(fence, changes);
              } catch (KeeperException.BadVersionException e) {
                return znodes
                    .find(epochPath)
                    .filter(epoch -> epoch.data().equals(fence.data()))
                    .orElseThrow(() -> new IOException(TAKEN_OVER, e))
                    .version();
              }
            });
  }

  private void addChanges(Write write, List<Change> changes) {
    String key = write.getKey();
    String shardPath = catalogPath + "/" + Math.floorMod(key.hashCode(), SHARDS);
    String path = shardPath + "/" + URLEncoder.encode(key, UTF_8);
    if (!write.hasValue()) {
      if (keys.remove(key)) {
        changes.add(new Delete(path));
      }
    } else if (keys.add(key)) {
      if (shardPaths.add(shardPath)) {
        changes.add(new Create(shardPath, ByteString.EMPTY));
      }
      changes.add(new Create(path, write.getValue()));
    } else {
      changes.add(new Update(path, write.getValue(), ANY_VERSION));
    }
  }

  private static ByteString newToken() {
    return ByteString.copyFromUtf8(UUID.randomUUID().toString());
  }

  private static <T> T call(Callable<T> request) throws IOException {
    try {
      return request.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for ZooKeeper");
    } catch (IOException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException("ZooKeeper failed: " + e.getMessage(), e);
    }
  }
}
