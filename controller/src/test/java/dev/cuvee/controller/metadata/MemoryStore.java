package dev.cuvee.controller.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage.Write;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A store in memory that holds callers to ZooKeeper's limits, and can fail at a chosen write. */
public final class MemoryStore implements MetadataStore {
  private final Map<String, ByteString> values = new HashMap<>();
  private int writeCount;
  private int failingWrite = -1;
  private boolean failingWriteLands;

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
    return Map.copyOf(values);
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    assertThat(writes.stream().mapToInt(MetadataStore::weight).sum())
        .isLessThanOrEqualTo(MAX_WRITE_WEIGHT);
    assertThat(writes.stream().map(Write::getKey).distinct().count()).isEqualTo(writes.size());
    boolean fails = writeCount++ == failingWrite;
    if (!fails || failingWriteLands) {
      writes.forEach(w -> values.compute(w.getKey(), (k, v) -> w.hasValue() ? w.getValue() : null));
    }
    if (fails) {
      throw new IOException("The connection was lost");
    }
  }
}
