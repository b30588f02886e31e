package dev.cuvee.controller.state.zookeeper;

import com.google.protobuf.ByteString;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of ZooKeeper that {@link ZooKeeperStore} uses. A refusal is ZooKeeper's own {@link
 * org.apache.zookeeper.KeeperException}. A request whose reply is lost may be sent again.
 */
public interface Znodes {
  int ANY_VERSION = -1;

  /** A znode's version counts the writes since its creation. */
  record Znode(ByteString data, int version) {}

  /** One step of a transaction. */
  sealed interface Change {
    String path();
  }

  record Create(String path, ByteString data) implements Change {}

  record Update(String path, ByteString data, int expectedVersion) implements Change {}

  record Delete(String path) implements Change {}

  /** Creates the znode and its parents, unless it exists. */
  void ensure(String path) throws Exception;

  Optional<Znode> find(String path) throws Exception;

  /** Their names, in no order. */
  List<String> children(String path) throws Exception;

  /** The data of all children of these znodes, by name. It is not a snapshot. */
  Map<String, ByteString> readChildren(Collection<String> paths) throws Exception;

  /** Makes all the changes or none. Returns the new version of the znode that it updates first. */
  int transact(Update first, List<Change> others) throws Exception;
}
