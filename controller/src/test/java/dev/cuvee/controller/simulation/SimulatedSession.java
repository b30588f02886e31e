package dev.cuvee.controller.simulation;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.zookeeper.MemoryZnodes;
import dev.cuvee.controller.state.zookeeper.Znodes;
import dev.cuvee.controller.state.zookeeper.Znodes.Change;
import dev.cuvee.controller.state.zookeeper.Znodes.Update;
import dev.cuvee.controller.state.zookeeper.Znodes.Znode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.ConnectionLossException;

/** One controller's way to ZooKeeper. Like Curator, it may send a request twice, or give up. */
final class SimulatedSession implements Znodes {
  private final World world;
  private final Disasters disasters;
  private final Judge judge;
  private final Node node;

  SimulatedSession(World world, Disasters disasters, Judge judge, Node node) {
    this.world = world;
    this.disasters = disasters;
    this.judge = judge;
    this.node = node;
  }

  @Override
  public void ensure(String path) throws KeeperException {
    disasters.zooKeeper().ensure(path);
  }

  @Override
  public Optional<Znode> find(String path) throws Exception {
    return call("find", () -> disasters.zooKeeper().find(path));
  }

  @Override
  public List<String> children(String path) throws Exception {
    return call("children", () -> disasters.zooKeeper().children(path));
  }

  @Override
  public Map<String, ByteString> readChildren(Collection<String> paths) throws Exception {
    return call("readChildren", () -> disasters.zooKeeper().readChildren(paths));
  }

  @Override
  public int transact(Update first, List<Change> others) throws Exception {
    if (world.strikes(Event.WRITE_LOST, 0.005, node)) {
      throw new ConnectionLossException();
    }
    if (!others.isEmpty() && world.strikes(Event.WRITE_DELAYED, 0.01, node)) {
      MemoryZnodes addressee = disasters.zooKeeper();
      world.lateMessages.add(() -> arriveLate(addressee, first, others));
      throw new ConnectionLossException();
    }
    int version = call("write", () -> send(first, others));
    if (world.strikes(Event.WRITE_UNANSWERED, 0.01, node)) {
      throw new ConnectionLossException();
    }
    return world.strikes(Event.WRITE_RESENT, 0.03, node)
        ? call("write", () -> send(first, others))
        : version;
  }

  private void arriveLate(MemoryZnodes addressee, Update first, List<Change> others) {
    if (addressee != disasters.zooKeeper()) {
      return;
    }
    try {
      apply(first, others);
      world.trace.note(Event.DELAYED_WRITE_LANDED);
    } catch (KeeperException e) {
      world.trace.note("a delayed write is refused");
    }
  }

  private int send(Update first, List<Change> others) throws KeeperException {
    int version = apply(first, others);
    node.wrote(judge.changes());
    return version;
  }

  private int apply(Update first, List<Change> others) throws KeeperException {
    int version;
    try {
      version = disasters.zooKeeper().transact(first, others);
    } catch (KeeperException e) {
      world.trace.note(" ", node, node.isDeposed() ? Event.WRITE_FENCED : e.code());
      throw e;
    }
    judge.catalogChanged(node, others);
    return version;
  }

  private <T> T call(String what, Callable<T> request) throws Exception {
    node.reach(Event.CRASH_BEFORE_ZOOKEEPER_CALL, what, /* mayOverlap= */ false);
    T result = request.call();
    node.reach(Event.CRASH_AFTER_ZOOKEEPER_CALL, what, /* mayOverlap= */ false);
    return result;
  }
}
