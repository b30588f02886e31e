package dev.cuvee.controller.state.zookeeper;

import com.google.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;

/** ZooKeeper in memory. {@link ZnodesContractTest} keeps it true to the real one. */
public final class MemoryZnodes implements Znodes {
  private static final class Node {
    final Set<String> children = new TreeSet<>();
    Znode content;

    Node(ByteString data) {
      content = new Znode(data, 0);
    }
  }

  private final Map<String, Node> byPath = new HashMap<>(Map.of("", new Node(ByteString.EMPTY)));

  @Override
  public void ensure(String path) throws KeeperException {
    if (!byPath.containsKey(path)) {
      ensure(parentOf(path));
      apply(new Create(path, ByteString.EMPTY));
    }
  }

  @Override
  public Optional<Znode> find(String path) {
    return Optional.ofNullable(byPath.get(path)).map(node -> node.content);
  }

  @Override
  public List<String> children(String path) throws KeeperException {
    return List.copyOf(node(path).children);
  }

  @Override
  public Map<String, ByteString> readChildren(Collection<String> paths) throws KeeperException {
    Map<String, ByteString> values = new HashMap<>();
    for (String path : paths) {
      for (String child : node(path).children) {
        values.put(child, node(path + "/" + child).content.data());
      }
    }
    return values;
  }

  @Override
  public int transact(Update first, List<Change> others) throws KeeperException {
    Deque<Runnable> undo = new ArrayDeque<>(List.of(apply(first)));
    try {
      for (Change change : others) {
        undo.push(apply(change));
      }
    } catch (KeeperException e) {
      undo.forEach(Runnable::run);
      throw e;
    }
    return node(first.path()).content.version();
  }

  /** Returns the way to take the change back. */
  private Runnable apply(Change change) throws KeeperException {
    String path = change.path();
    if (change instanceof Create create) {
      require(byPath.containsKey(parentOf(path)), Code.NONODE, path);
      require(!byPath.containsKey(path), Code.NODEEXISTS, path);
      link(path, new Node(create.data()));
      return () -> unlink(path);
    }
    Node node = node(path);
    if (change instanceof Update update) {
      Znode before = node.content;
      int expected = update.expectedVersion();
      require(expected == ANY_VERSION || expected == before.version(), Code.BADVERSION, path);
      node.content = new Znode(update.data(), before.version() + 1);
      return () -> node.content = before;
    }
    require(node.children.isEmpty(), Code.NOTEMPTY, path);
    unlink(path);
    return () -> link(path, node);
  }

  private void link(String path, Node node) {
    byPath.put(path, node);
    byPath.get(parentOf(path)).children.add(nameOf(path));
  }

  private void unlink(String path) {
    byPath.remove(path);
    byPath.get(parentOf(path)).children.remove(nameOf(path));
  }

  private Node node(String path) throws KeeperException {
    Node node = byPath.get(path);
    require(node != null, Code.NONODE, path);
    return node;
  }

  private static void require(boolean holds, Code refusal, String path) throws KeeperException {
    if (!holds) {
      throw KeeperException.create(refusal, path);
    }
  }

  private static String parentOf(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
