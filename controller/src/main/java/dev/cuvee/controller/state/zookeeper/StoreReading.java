package dev.cuvee.controller.state.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;

/**
 * The stored keys and values, read without beginning a term. The reads are not atomic: they agree
 * only if the epoch that was read before them has not changed since.
 */
public record StoreReading(
    List<String> incarnations,
    int epochVersion,
    List<String> shardPaths,
    Map<String, ByteString> values)
    implements MetadataStore {

  public static StoreReading of(CuratorFramework curator, Cluster cluster) throws Exception {
    return of(new CuratorZnodes(curator), cluster);
  }

  static StoreReading of(Znodes znodes, Cluster cluster) throws Exception {
    String epochPath = ZooKeeperStore.epochPath(cluster);
    String catalogPath = ZooKeeperStore.catalogPath(cluster);
    List<String> incarnations = znodes.children(epochPath);
    int version = znodes.find(epochPath).map(Znodes.Znode::version).orElse(0);
    List<String> shardPaths =
        znodes.children(catalogPath).stream().map(shard -> catalogPath + "/" + shard).toList();
    Map<String, ByteString> values = new HashMap<>();
    znodes
        .readChildren(shardPaths)
        .forEach((name, value) -> values.put(URLDecoder.decode(name, UTF_8), value));
    return new StoreReading(incarnations, version, shardPaths, values);
  }

  @Override
  public Map<String, ByteString> readAll() {
    return values;
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    throw new IOException("Only a leader may write");
  }
}
