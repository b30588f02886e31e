package dev.cuvee.controller.state.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage.Write;
import dev.cuvee.proto.client.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/**
 * The real store on a ZooKeeper in memory. It holds callers to ZooKeeper's limits, can fail at a
 * chosen write, and begins a term at each {@link #readAll}.
 */
public final class MemoryStore implements MetadataStore {
  public static final Cluster CLUSTER = new Cluster("unused:1", "memory");

  private final Znodes znodes = new MemoryZnodes();
  private MetadataStore term;
  private int writeCount;
  private int failingWrite = -1;
  private boolean failingWriteLands;

  public MemoryStore() {
    readAll();
  }

  /** Lets {@code successes} writes through and fails the next, before or after it has landed. */
  public void failAfter(int successes, boolean lands) {
    failingWrite = writeCount + successes;
    failingWriteLands = lands;
  }

  public int writeCount() {
    return writeCount;
  }

  @Override
  public Map<String, ByteString> readAll() {
    try {
      term = ZooKeeperStore.beginTerm(znodes, CLUSTER);
      return term.readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    assertThat(writes.stream().mapToInt(MetadataStore::weight).sum())
        .isLessThanOrEqualTo(MAX_WRITE_WEIGHT);
    assertThat(writes.stream().map(Write::getKey).distinct().count()).isEqualTo(writes.size());
    boolean fails = writeCount++ == failingWrite;
    if (!fails || failingWriteLands) {
      term.write(writes);
    }
    if (fails) {
      throw new IOException("The connection was lost");
    }
  }
}
