package dev.cuvee.controller.state.zookeeper;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import dev.cuvee.proto.client.Cluster;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.KeeperException.NodeExistsException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** A real ZooKeeper. */
record CuratorZnodes(CuratorFramework curator) implements Znodes {
  /** No value reaches 1 MB, so the reply always fits. */
  private static final int VALUES_PER_REQUEST = Cluster.MAX_REPLY_BYTES >> 20;

  @Override
  public void ensure(String path) throws Exception {
    try {
      curator.create().creatingParentsIfNeeded().forPath(path, new byte[0]);
    } catch (NodeExistsException expected) {
      // It exists from the cluster's first term on.
    }
  }

  @Override
  public Optional<Znode> find(String path) throws Exception {
    Stat stat = new Stat();
    try {
      byte[] data = curator.getData().storingStatIn(stat).forPath(path);
      return Optional.of(new Znode(ByteString.copyFrom(data), stat.getVersion()));
    } catch (NoNodeException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<String> children(String path) throws Exception {
    return curator.getChildren().forPath(path);
  }

  /** Reads many values with each request, and does not wait between requests. */
  @Override
  public Map<String, ByteString> readChildren(Collection<String> paths) throws Exception {
    ZooKeeper session = curator.getZookeeperClient().getZooKeeper();
    Map<String, Reply<List<String>>> listings = new HashMap<>();
    for (String path : paths) {
      Reply<List<String>> listing = new Reply<>();
      session.getChildren(path, false, listing::receive, null);
      listings.put(path, listing);
    }
    Map<List<String>, Reply<List<OpResult>>> reads = new HashMap<>();
    for (var listing : listings.entrySet()) {
      for (List<String> names : Lists.partition(listing.getValue().get(), VALUES_PER_REQUEST)) {
        List<Op> gets =
            names.stream().map(name -> Op.getData(listing.getKey() + "/" + name)).toList();
        Reply<List<OpResult>> read = new Reply<>();
        session.multi(gets, read::receive, null);
        reads.put(names, read);
      }
    }
    Map<String, ByteString> values = new HashMap<>();
    for (var read : reads.entrySet()) {
      Iterator<String> names = read.getKey().iterator();
      for (OpResult result : read.getValue().get()) {
        values.put(names.next(), unsafeWrap(((OpResult.GetDataResult) result).getData()));
      }
    }
    return values;
  }

  @Override
  public int transact(Update first, List<Change> others) throws Exception {
    List<CuratorOp> ops = new ArrayList<>(List.of(op(first)));
    for (Change change : others) {
      ops.add(op(change));
    }
    return curator.transaction().forOperations(ops).get(0).getResultStat().getVersion();
  }

  private CuratorOp op(Change change) throws Exception {
    TransactionOp op = curator.transactionOp();
    if (change instanceof Create create) {
      return op.create().forPath(create.path(), create.data().toByteArray());
    }
    if (change instanceof Update update) {
      return op.setData()
          .withVersion(update.expectedVersion())
          .forPath(update.path(), update.data().toByteArray());
    }
    return op.delete().forPath(change.path());
  }

  /** The future result of one of ZooKeeper's asynchronous calls. */
  private static final class Reply<T> extends CompletableFuture<T> {
    void receive(int code, String path, Object unusedContext, T result) {
      if (code == Code.OK.intValue()) {
        complete(result);
      } else {
        completeExceptionally(KeeperException.create(Code.get(code), path));
      }
    }
  }
}
