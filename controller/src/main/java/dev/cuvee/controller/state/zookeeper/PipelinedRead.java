package dev.cuvee.controller.state.zookeeper;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.cuvee.proto.client.Cluster;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;

/** Reads all children of the shards, many to a request, without waiting between requests. */
final class PipelinedRead {
  /** No value reaches 1 MB, so the reply always fits. */
  private static final int VALUES_PER_REQUEST = Cluster.MAX_REPLY_BYTES >> 20;

  private final ZooKeeper zooKeeper;

  /** Filled by ZooKeeper's one event thread. */
  private final Map<String, ByteString> values = new HashMap<>();

  private final AtomicInteger unanswered = new AtomicInteger(1);
  private final CompletableFuture<Map<String, ByteString>> result = new CompletableFuture<>();

  PipelinedRead(ZooKeeper zooKeeper) {
    this.zooKeeper = zooKeeper;
  }

  Map<String, ByteString> of(Collection<String> shardPaths)
      throws InterruptedException, ExecutionException {
    shardPaths.forEach(this::readShard);
    answered(Code.OK.intValue(), "/", () -> {});
    return result.get();
  }

  private void readShard(String shardPath) {
    unanswered.incrementAndGet();
    zooKeeper.getChildren(
        shardPath,
        false,
        (code, path, context, children) ->
            answered(
                code,
                path,
                () ->
                    Lists.partition(children, VALUES_PER_REQUEST)
                        .forEach(some -> read(path, some))),
        null);
  }

  private void read(String shardPath, List<String> children) {
    unanswered.incrementAndGet();
    zooKeeper.multi(
        children.stream().map(child -> Op.getData(shardPath + "/" + child)).toList(),
        (code, path, context, replies) -> answered(code, shardPath, () -> keep(children, replies)),
        null);
  }

  private void keep(List<String> children, List<OpResult> replies) {
    for (int i = 0; i < children.size(); i++) {
      byte[] data = ((OpResult.GetDataResult) replies.get(i)).getData();
      values.put(children.get(i), UnsafeByteOperations.unsafeWrap(data));
    }
  }

  private void answered(int code, String path, Runnable onSuccess) {
    try {
      if (code != Code.OK.intValue()) {
        throw KeeperException.create(Code.get(code), path);
      }
      onSuccess.run();
    } catch (KeeperException | RuntimeException e) {
      result.completeExceptionally(e);
    }
    if (unanswered.decrementAndGet() == 0) {
      result.complete(values);
    }
  }
}
