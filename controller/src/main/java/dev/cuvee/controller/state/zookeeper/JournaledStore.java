package dev.cuvee.controller.state.zookeeper;

import static dev.cuvee.controller.state.zookeeper.MetadataStore.delete;
import static dev.cuvee.controller.state.zookeeper.MetadataStore.put;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage;
import dev.cuvee.proto.JournalPage.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Atomic writes of any size, on a store that takes only small ones.
 *
 * <p>A large value is cut into parts: {@code key}, {@code key#1}, {@code key#2}. A write that fits
 * goes straight through. A larger one is staged as journal pages, takes effect with one small
 * marker, and is then applied page by page. The next term finishes a marked journal and discards an
 * unmarked one. Keys must not contain {@code #}.
 */
public final class JournaledStore {
  private static final int MAX_PART_BYTES = 256 << 10;
  private static final int MAX_PAGE_WEIGHT = MetadataStore.MAX_WRITE_WEIGHT - (4 << 10);
  private static final String PAGE_PREFIX = "#journal-";
  private static final String MARKER = "#committed";

  private final MetadataStore store;
  private final Map<String, Integer> partsOfLargeValues = new HashMap<>();

  public JournaledStore(MetadataStore store) {
    this.store = store;
  }

  /** Finishes or discards a write that the last term left half done, and returns all values. */
  public Collection<ByteString> recover() throws IOException {
    Map<String, ByteString> stored = new HashMap<>(store.readAll());
    boolean committed = stored.remove(MARKER) != null;
    // No key is on two pages, so their order does not matter.
    for (String key : stored.keySet().stream().filter(k -> k.startsWith(PAGE_PREFIX)).toList()) {
      JournalPage page = JournalPage.parseFrom(requireNonNull(stored.remove(key)));
      List<Write> writes = committed ? page.getWritesList() : List.of();
      applyPage(key, writes);
      for (Write write : writes) {
        stored.compute(write.getKey(), (k, old) -> write.hasValue() ? write.getValue() : null);
      }
    }
    if (committed) {
      store.write(List.of(delete(MARKER)));
    }
    return joinParts(stored);
  }

  /** Makes all the changes or none. After an exception, only the next term can tell which. */
  public void write(Collection<Write> writes) throws IOException {
    List<List<Write>> pages = paginate(cutIntoParts(writes));
    if (pages.size() == 1) {
      store.write(pages.get(0));
      return;
    }
    for (int i = 0; i < pages.size(); i++) {
      JournalPage page = JournalPage.newBuilder().addAllWrites(pages.get(i)).build();
      store.write(List.of(put(PAGE_PREFIX + i, page.toByteString())));
    }
    store.write(List.of(put(MARKER, ByteString.EMPTY)));
    for (int i = 0; i < pages.size(); i++) {
      applyPage(PAGE_PREFIX + i, pages.get(i));
    }
    store.write(List.of(delete(MARKER)));
  }

  private void applyPage(String pageKey, List<Write> writes) throws IOException {
    List<Write> withRemoval = new ArrayList<>(writes);
    withRemoval.add(delete(pageKey));
    store.write(withRemoval);
  }

  private List<Write> cutIntoParts(Collection<Write> writes) {
    List<Write> result = new ArrayList<>();
    for (Write write : writes) {
      String key = write.getKey();
      ByteString value = write.getValue();
      int parts = write.hasValue() ? value.size() / MAX_PART_BYTES + 1 : 0;
      int partsBefore = partsOfLargeValues.getOrDefault(key, 1);
      for (int part = 0; part < parts; part++) {
        int start = part * MAX_PART_BYTES;
        int end = Math.min(value.size(), start + MAX_PART_BYTES);
        result.add(put(partKey(key, part), value.substring(start, end)));
      }
      for (int part = parts; part < partsBefore; part++) {
        result.add(delete(partKey(key, part)));
      }
      noteParts(key, parts);
    }
    return result;
  }

  private List<ByteString> joinParts(Map<String, ByteString> stored) {
    List<ByteString> values = new ArrayList<>();
    stored.forEach(
        (key, first) -> {
          if (key.indexOf('#') < 0) {
            ByteString value = first;
            int parts = 1;
            for (ByteString next; (next = stored.get(partKey(key, parts))) != null; parts++) {
              value = value.concat(next);
            }
            noteParts(key, parts);
            values.add(value);
          }
        });
    return values;
  }

  private void noteParts(String key, int parts) {
    if (parts > 1) {
      partsOfLargeValues.put(key, parts);
    } else {
      partsOfLargeValues.remove(key);
    }
  }

  private static String partKey(String key, int part) {
    return part == 0 ? key : key + "#" + part;
  }

  private static List<List<Write>> paginate(List<Write> writes) {
    List<List<Write>> pages = new ArrayList<>();
    int start = 0;
    int weight = 0;
    for (int i = 0; i < writes.size(); i++) {
      int added = MetadataStore.weight(writes.get(i));
      if (weight + added > MAX_PAGE_WEIGHT) {
        pages.add(writes.subList(start, i));
        start = i;
        weight = 0;
      }
      weight += added;
    }
    pages.add(writes.subList(start, writes.size()));
    return pages;
  }
}
