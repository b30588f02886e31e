package dev.cuvee.format.column;

/** Gives each distinct byte string a code, counting from 0 in order of first appearance. */
public final class StringDictionary {
  private final ByteStrings entries = new ByteStrings();

  /** Open addressing. A slot is 0, or the top half of a hash above the code plus one. */
  private long[] slots = new long[256];

  public ByteStrings entries() {
    return entries;
  }

  public long retainedBytes() {
    return entries.retainedBytes() + 8L * slots.length;
  }

  public int codeOf(ByteStrings source, int index) {
    int hash = (int) (source.hash(index) >>> 32);
    int mask = slots.length - 1;
    int at = hash & mask;
    for (long slot = slots[at]; slot != 0; slot = slots[at]) {
      if ((int) (slot >>> 32) == hash && entries.same((int) slot - 1, source, index)) {
        return (int) slot - 1;
      }
      at = (at + 1) & mask;
    }
    int code = entries.add(source, index);
    slots[at] = ((long) hash << 32) | (code + 1);
    if (entries.size() * 2 > slots.length) {
      grow();
    }
    return code;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[old.length * (old.length < 1 << 16 ? 4 : 2)];
    int mask = slots.length - 1;
    for (long slot : old) {
      if (slot != 0) {
        int at = (int) (slot >>> 32) & mask;
        while (slots[at] != 0) {
          at = (at + 1) & mask;
        }
        slots[at] = slot;
      }
    }
  }
}
