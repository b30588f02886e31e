package dev.cuvee.controller.state.zookeeper;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.KeeperException.NodeExistsException;
import org.apache.zookeeper.data.Stat;

/** A real ZooKeeper. */
final class CuratorZnodes implements Znodes {
  private final CuratorFramework curator;

  CuratorZnodes(CuratorFramework curator) {
    this.curator = curator;
  }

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

  @Override
  public Map<String, ByteString> readChildren(Collection<String> paths) throws Exception {
    return new PipelinedRead(curator.getZookeeperClient().getZooKeeper()).of(paths);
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
}
