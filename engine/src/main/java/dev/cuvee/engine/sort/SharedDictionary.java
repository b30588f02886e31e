package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.ColumnSource;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.RowShape;
import dev.cuvee.engine.rows.RowSorter;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.StringDictionary;
import dev.cuvee.format.page.ChunkDecoder.Part;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One column's dictionaries from all inputs, joined and sorted, so that codes order like strings.
 * [us, de] and [fr, us] give [de, fr, us], with the remaps [2, 0] and [1, 2].
 */
final class SharedDictionary {
  private final ColumnSource source;
  private final ByteStrings entries;
  private final Map<StoredRowGroup, int[]> remaps;

  private SharedDictionary(
      ColumnSource source, ByteStrings entries, Map<StoredRowGroup, int[]> remaps) {
    this.source = source;
    this.entries = entries;
    this.remaps = remaps;
  }

  /** Builds a dictionary for each column whose strings repeat, if it fits in the budget. */
  static Map<Column, SharedDictionary> buildAll(
      List<Column> columns, MergeInput input, Budget budget, Jobs jobs) throws IOException {
    Map<Column, Long> lookUps = new LinkedHashMap<>();
    for (Column column : columns) {
      boolean plainStrings = column.type().isByteString() && column.type() != DataType.BIG_DECIMAL;
      long count =
          plainStrings && input.extent(column).hasValues()
              ? lookUps(column, input)
              : Long.MAX_VALUE;
      if (count <= input.rows() / 2) {
        lookUps.put(column, count);
      }
    }
    double allLookUps = lookUps.values().stream().mapToDouble(Long::doubleValue).sum() + 1;
    List<Column> repetitive = List.copyOf(lookUps.keySet());
    long largestChunk =
        repetitive.stream()
            .map(input::source)
            .flatMapToLong(
                source -> input.groups().stream().mapToLong(group -> source.extent(group).bytes()))
            .max()
            .orElse(0);
    int window = budget.batchWindow(3 * largestChunk);
    List<Optional<SharedDictionary>> built =
        jobs.map(
            List.copyOf(lookUps.entrySet()),
            window < budget.threads() ? window : repetitive.size(),
            entry -> {
              double share = 0.25 / repetitive.size() + 0.75 * entry.getValue() / allLookUps;
              return build(
                  entry.getKey(), input, (long) (share * (double) budget.dictionaryBytes()));
            });
    Map<Column, SharedDictionary> dictionaries = new HashMap<>();
    for (int i = 0; i < repetitive.size(); i++) {
      Column column = repetitive.get(i);
      built.get(i).ifPresent(dictionary -> dictionaries.put(column, dictionary));
    }
    return dictionaries;
  }

  /** How many strings it takes to build the dictionary, by the footers. */
  private static long lookUps(Column column, MergeInput input) {
    long count = 0;
    for (StoredRowGroup group : input.groups()) {
      StoredChunk chunk = input.source(column).stored(group);
      if (chunk != null) {
        // Values without a dictionary are decoded twice, and count double.
        count +=
            chunk.info().hasDictionary()
                ? chunk.info().dictionarySize()
                : 2 * chunk.info().values();
      }
    }
    return count;
  }

  /** Gives up, and returns nothing, once it would take more than {@code mostBytes}. */
  private static Optional<SharedDictionary> build(Column column, MergeInput input, long mostBytes)
      throws IOException {
    ColumnSource source = input.source(column);
    StringDictionary dictionary = new StringDictionary();
    Map<StoredRowGroup, int[]> remaps = new HashMap<>();
    ColumnVector vector = new ColumnVector(column);
    long remapBytes = 0;
    for (StoredRowGroup group : input.groups()) {
      read(source, group, Part.DICTIONARY, vector.clear());
      // Null rows point at entry 0, so there is one even where there is no string.
      int[] remap = new int[Math.max(1, vector.strings().size())];
      for (int entry = 0; entry < vector.strings().size(); entry++) {
        remap[entry] = dictionary.codeOf(vector.strings(), entry);
      }
      remaps.put(group, remap);
      remapBytes += (long) remap.length * Integer.BYTES;
      if (remapBytes + 2 * dictionary.retainedBytes() > mostBytes) {
        return Optional.empty();
      }
    }
    return Optional.of(new SharedDictionary(source, sort(dictionary.entries(), remaps), remaps));
  }

  private static void read(
      ColumnSource source, StoredRowGroup group, Part part, ColumnVector vector)
      throws IOException {
    StoredChunk chunk = source.stored(group);
    if (chunk != null && chunk.info().hasDictionary()) {
      chunk.read(part, vector);
    } else {
      source.read(group, vector);
    }
  }

  private static ByteStrings sort(ByteStrings unsorted, Map<StoredRowGroup, int[]> remaps) {
    int size = unsorted.size();
    Rows rows = new Rows(RowShape.ONE_STRING);
    rows.extend(size);
    rows.strings(0).addAll(unsorted, 0, size);
    int[] order = new RowSorter().sort(rows);
    int[] rank = new int[Math.max(1, size)];
    for (int position = 0; position < size; position++) {
      rank[order[position]] = position;
    }
    for (int[] remap : remaps.values()) {
      for (int entry = 0; entry < remap.length; entry++) {
        remap[entry] = rank[remap[entry]];
      }
    }
    return rows.gather(order, size, rows.shape()).strings(0);
  }

  long retainedBytes() {
    return entries.retainedBytes()
        + remaps.values().stream().mapToLong(remap -> (long) remap.length * Integer.BYTES).sum();
  }

  ByteStrings entries() {
    return entries;
  }

  /** Fills the empty vector's values with the group's shared codes. A null row gets any. */
  void readCodes(StoredRowGroup group, ColumnVector vector) throws IOException {
    read(source, group, Part.CODES, vector);
    int[] remap = Objects.requireNonNull(remaps.get(group));
    long[] values = vector.values();
    for (int i = 0, count = vector.valueCount(); i < count; i++) {
      values[i] = remap[(int) values[i]];
    }
  }
}
