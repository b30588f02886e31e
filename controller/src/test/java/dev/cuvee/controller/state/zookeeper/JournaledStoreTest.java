package dev.cuvee.controller.state.zookeeper;

import static dev.cuvee.controller.state.zookeeper.MetadataStore.delete;
import static dev.cuvee.controller.state.zookeeper.MetadataStore.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournaledStoreTest {
  private static final List<Write> BEFORE =
      List.of(put("shrinks", bytes(700_000)), put("goes", bytes(300_000)), put("grows", bytes(1)));

  @Test
  void aSmallWriteIsOneTransaction() throws IOException {
    MemoryStore store = new MemoryStore();
    new JournaledStore(store).write(List.of(put("a", bytes(10)), put("b", bytes(20))));
    assertThat(store.writeCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeWriteIsWholeOrAbsentWhereverItAndItsRecoveryBreak(boolean brokenWriteLands)
      throws IOException {
    List<Write> change = largeChange();
    MemoryStore unbroken = new MemoryStore();
    JournaledStore reference = filled(unbroken);
    int writesBefore = unbroken.writeCount();
    reference.write(change);
    int steps = unbroken.writeCount() - writesBefore;

    Set<Set<ByteString>> outcomes = new HashSet<>();
    for (int step = 0; step < steps; step++) {
      MemoryStore store = new MemoryStore();
      JournaledStore journaled = filled(store);
      store.failAfter(step, brokenWriteLands);
      assertThatIOException().isThrownBy(() -> journaled.write(change));
      outcomes.add(recoverOneWriteAtATime(store));
      assertThat(store.readAll().keySet()).noneMatch(key -> key.startsWith("#"));
    }
    assertThat(outcomes.equals(Set.of(values(BEFORE), values(change)))).isTrue();
  }

  @Test
  void aLaterTermRemovesAllPartsOfALargeValue() throws IOException {
    MemoryStore store = new MemoryStore();
    filled(store);
    JournaledStore later = new JournaledStore(store);
    later.recover();
    later.write(List.of(delete("shrinks"), delete("goes")));
    assertThat(store.readAll().keySet()).containsExactly("grows");
  }

  private static Set<ByteString> recoverOneWriteAtATime(MemoryStore store) {
    while (true) {
      store.failAfter(0, true);
      try {
        return Set.copyOf(new JournaledStore(store).recover());
      } catch (IOException expected) {
        // The next term carries on.
      }
    }
  }

  private static List<Write> largeChange() {
    List<Write> change = new ArrayList<>();
    change.add(put("shrinks", bytes(2)));
    change.add(put("grows", bytes(1 << 20)));
    for (int i = 0; i < 2_000; i++) {
      change.add(put("small-" + i, ByteString.copyFromUtf8("value " + i)));
    }
    change.add(delete("goes"));
    return change;
  }

  private static JournaledStore filled(MemoryStore store) throws IOException {
    JournaledStore journaled = new JournaledStore(store);
    journaled.write(BEFORE);
    return journaled;
  }

  private static Set<ByteString> values(List<Write> writes) {
    return writes.stream().filter(Write::hasValue).map(Write::getValue).collect(Collectors.toSet());
  }

  private static ByteString bytes(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return ByteString.copyFrom(bytes);
  }
}
