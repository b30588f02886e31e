package dev.cuvee.controller.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.Address;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/**
 * One term's access to {@code /<cluster>/catalog/<shard>/<key>}.
 *
 * <p>Each transaction also writes a token of its own to the epoch znode, on condition that the
 * znode's version is the one this term left there. A new term begins with an unconditional write,
 * which fences every earlier one. The token tells a transaction that is resent after a lost reply
 * that it has already landed.
 */
public final class ZooKeeperStore implements MetadataStore {
  /** Keeps each child list under ZooKeeper's limit up to several million records. */
  static final int SHARDS = 1024;

  private final CuratorFramework curator;
  private final Cluster cluster;
  private final String catalogPath;
  private final String epochPath;
  private final Set<String> shardPaths = new HashSet<>();
  private final Set<String> keys = new HashSet<>();
  private int epochVersion;

  private ZooKeeperStore(CuratorFramework curator, Cluster cluster) {
    this.curator = curator;
    this.cluster = cluster;
    catalogPath = cluster.rootPath() + "/catalog";
    epochPath = cluster.rootPath() + "/epoch";
  }

  /** Begins a term. No earlier term can write once this returns. */
  public static ZooKeeperStore beginTerm(CuratorFramework curator, Cluster cluster)
      throws IOException {
    ZooKeeperStore store = new ZooKeeperStore(curator, cluster);
    store.ensureExists(store.catalogPath);
    store.ensureExists(store.epochPath);
    store.epochVersion =
        call(() -> curator.setData().forPath(store.epochPath, newToken())).getVersion();
    return store;
  }

  /** Tells minions and brokers where this term's leader listens. */
  synchronized void announce(Address leader) throws IOException {
    String path = cluster.leaderPath();
    byte[] address = leader.toByteArray();
    TransactionOp op = curator.transactionOp();
    call(
        () -> {
          boolean first = curator.checkExists().forPath(path) == null;
          return transact(
              List.of(
                  first
                      ? op.create().forPath(path, address)
                      : op.setData().forPath(path, address)));
        });
  }

  @Override
  public synchronized Map<String, ByteString> readAll() throws IOException {
    for (String shard : call(() -> curator.getChildren().forPath(catalogPath))) {
      shardPaths.add(catalogPath + "/" + shard);
    }
    Map<String, ByteString> values =
        call(() -> new PipelinedRead(curator.getZookeeperClient().getZooKeeper()).of(shardPaths));
    keys.addAll(values.keySet());
    return values;
  }

  @Override
  public synchronized void write(List<Write> writes) throws IOException {
    call(
        () -> {
          List<CuratorOp> ops = new ArrayList<>();
          for (Write write : writes) {
            addOps(write, ops);
          }
          return transact(ops);
        });
  }

  /** Returns the epoch znode's new version. */
  private int transact(List<CuratorOp> changes) throws Exception {
    byte[] token = newToken();
    List<CuratorOp> ops = new ArrayList<>();
    ops.add(curator.transactionOp().setData().withVersion(epochVersion).forPath(epochPath, token));
    ops.addAll(changes);
    Stat epoch = new Stat();
    try {
      epoch = curator.transaction().forOperations(ops).get(0).getResultStat();
    } catch (KeeperException.BadVersionException e) {
      if (!Arrays.equals(token, curator.getData().storingStatIn(epoch).forPath(epochPath))) {
        throw new IOException("Another controller has taken over", e);
      }
    }
    epochVersion = epoch.getVersion();
    return epochVersion;
  }

  private void addOps(Write write, List<CuratorOp> ops) throws Exception {
    TransactionOp op = curator.transactionOp();
    String key = write.getKey();
    String shardPath = catalogPath + "/" + Math.floorMod(key.hashCode(), SHARDS);
    String path = shardPath + "/" + URLEncoder.encode(key, UTF_8);
    if (!write.hasValue()) {
      if (keys.remove(key)) {
        ops.add(op.delete().forPath(path));
      }
    } else if (keys.add(key)) {
      if (shardPaths.add(shardPath)) {
        ops.add(op.create().forPath(shardPath));
      }
      ops.add(op.create().forPath(path, write.getValue().toByteArray()));
    } else {
      ops.add(op.setData().forPath(path, write.getValue().toByteArray()));
    }
  }

  private void ensureExists(String path) throws IOException {
    call(() -> curator.create().orSetData().creatingParentsIfNeeded().forPath(path));
  }

  private static byte[] newToken() {
    return UUID.randomUUID().toString().getBytes(UTF_8);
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
