package dev.cuvee.format.segment;

import com.google.common.collect.Maps;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * A segment file, by its footer. It holds nothing open, and several threads may read through it.
 * Damage shows as a {@link CorruptSegmentException}.
 */
public final class SegmentReader {
  /** A segment may have any number of pages, so their facts are summed along the way. */
  private static final int FACTS_KEPT_APART = 10_000;

  private final String name;
  private final SegmentBytes source;
  private final List<Column> columns;
  private final ParquetLayout layout;
  private final List<StoredRowGroup> rowGroups;
  private final SegmentSummary summary;
  private final Map<String, String> properties;

  private SegmentReader(String name, SegmentBytes source, Footer footer) throws IOException {
    this.name = name;
    this.source = source;
    this.columns = footer.columns();
    this.layout = footer.layout();
    this.properties = footer.properties();
    this.rowGroups = footer.groups().stream().map(group -> open(name, source, group)).toList();
    try {
      this.summary = Json.read(footer.summary(), SegmentSummary.class);
    } catch (UncheckedIOException e) {
      throw new CorruptSegmentException(name, "its ledger is malformed", e);
    }
    if (summary.rows() != rowGroups.stream().mapToLong(StoredRowGroup::rows).sum()) {
      throw new CorruptSegmentException(name, "its ledger and its row groups disagree", null);
    }
  }

  /** The same columns and properties, with other rows or row groups. */
  SegmentReader(SegmentReader original, SegmentSummary summary, List<StoredRowGroup> rowGroups) {
    this(original, original.columns, summary, rowGroups);
  }

  private SegmentReader(
      SegmentReader original,
      List<Column> columns,
      SegmentSummary summary,
      List<StoredRowGroup> rowGroups) {
    this.name = original.name;
    this.source = original.source;
    this.columns = columns;
    this.layout = original.layout;
    this.properties = original.properties;
    this.summary = summary;
    this.rowGroups = List.copyOf(rowGroups);
  }

  public static SegmentReader open(Path file) throws IOException {
    return open(String.valueOf(file.getFileName()), Files.size(file), SegmentBytes.of(file));
  }

  /** Whether a file names Cuvée as its writer, even if it is damaged or of a newer format. */
  public static boolean wasWrittenByCuvee(Path file) throws IOException {
    return Footer.namesCuveeAsWriter(Files.size(file), SegmentBytes.of(file));
  }

  /** The length of a segment's footer, which is known without reading the footer. */
  public static int footerBytes(String name, Path file) throws IOException {
    return Footer.length(name, Files.size(file), SegmentBytes.of(file));
  }

  /** Errors call the segment by {@code name}. */
  public static SegmentReader open(String name, long size, SegmentBytes source) throws IOException {
    return new SegmentReader(name, source, Footer.read(name, size, source).footer());
  }

  /**
   * Opens the one file whose bytes have this CRC-32C, and refuses any other in its place. Only the
   * footer is read for that, since it holds the checksums of the rest.
   */
  public static SegmentReader open(String name, long size, int crc, SegmentBytes source)
      throws IOException {
    Footer.Stored stored = Footer.read(name, size, source);
    if (stored.fileChecksum() != crc) {
      throw new CorruptSegmentException(name, "another segment's file is in its place", null);
    }
    return new SegmentReader(name, source, stored.footer());
  }

  private static StoredRowGroup open(String name, SegmentBytes source, Footer.Group group) {
    Map<String, StoredChunk> chunks = Maps.newHashMapWithExpectedSize(group.chunks().size());
    for (Footer.Chunk chunk : group.chunks()) {
      chunks.put(chunk.info().column().name(), new StoredChunk(name, source, chunk, group.rows()));
    }
    return new StoredRowGroup(group.rows(), chunks);
  }

  public String name() {
    return name;
  }

  public List<Column> columns() {
    return columns;
  }

  public ParquetLayout layout() {
    return layout;
  }

  /** Whether it has the newest format, with the field ids that the schema gives its columns. */
  public boolean hasFormatOf(SegmentSchema schema) {
    return layout instanceof OwnLayout own
        && schema.layout() instanceof OwnLayout wanted
        && columns.stream().map(Column::name).allMatch(name -> own.idOf(name) == wanted.idOf(name));
  }

  public List<StoredRowGroup> rowGroups() {
    return rowGroups;
  }

  public SegmentSummary summary() {
    return summary;
  }

  /** What the writer was given to keep. */
  public Map<String, String> properties() {
    return properties;
  }

  /**
   * A view of the wanted columns, and of as many of the first row groups as it takes to have that
   * many rows. Its summary is still that of the whole segment.
   */
  public SegmentReader sample(Predicate<String> wanted, long rows) {
    int groups = 0;
    for (long taken = 0; groups < rowGroups.size() && taken < rows; groups++) {
      taken += rowGroups.get(groups).rows();
    }
    List<Column> kept = columns.stream().filter(column -> wanted.test(column.name())).toList();
    return new SegmentReader(this, kept, summary, rowGroups.subList(0, groups));
  }

  /** To split or recount a row group takes one dictionary at a time, beside a few pages. */
  public long largestDictionaryBytes() {
    return rowGroups.stream()
        .flatMap(group -> group.chunks(column -> true).stream())
        .map(StoredChunk::info)
        .filter(ChunkInfo::hasDictionary)
        .mapToLong(ChunkInfo::pageBytes)
        .max()
        .orElse(0);
  }

  /** Reads a whole column, which must fit in memory. */
  public ColumnVector read(Column column) throws IOException {
    ColumnVector vector = new ColumnVector(column);
    for (StoredRowGroup group : rowGroups) {
      StoredChunk chunk = group.chunk(column.name());
      if (chunk == null) {
        throw new IllegalArgumentException(name + " has no column '" + column.name() + "'");
      }
      chunk.read(vector);
    }
    return vector;
  }

  /** Reads the whole file against its checksums, and decodes nothing. */
  public void checkBytes() throws IOException {
    checkStart();
    for (StoredRowGroup group : rowGroups) {
      for (Column column : columns) {
        Objects.requireNonNull(group.chunk(column.name())).checkBytes();
      }
    }
  }

  /**
   * Checks every byte and decodes every value, one page at a time, and returns the summary that a
   * table with this schema gives them. Compare it with {@link #summary} to check the footer.
   */
  public SegmentSummary recount(SegmentSchema schema) throws IOException {
    return recount(schema, new PageObserver() {});
  }

  /** Sees what {@link #recount} reads, and may stop it by throwing. */
  public interface PageObserver {
    default void beginGroup(StoredRowGroup group) {}

    default void beginChunk(StoredChunk chunk) throws IOException {}

    default void page(ColumnVector page) {}

    default void endChunk(StoredChunk chunk) throws IOException {}
  }

  public SegmentSummary recount(SegmentSchema schema, PageObserver observer) throws IOException {
    checkStart();
    List<ChunkFacts> facts = new ArrayList<>();
    for (StoredRowGroup group : rowGroups) {
      observer.beginGroup(group);
      for (Column column : columns) {
        StoredChunk chunk = Objects.requireNonNull(group.chunk(column.name()));
        observer.beginChunk(chunk);
        chunk.readPages(
            page -> {
              observer.page(page);
              facts.add(ChunkFacts.of(schema, page));
              if (facts.size() >= FACTS_KEPT_APART) {
                ChunkFacts sum = ChunkFacts.sum(facts);
                facts.clear();
                facts.add(sum);
              }
            });
        observer.endChunk(chunk);
      }
      HelperValues.RowReader rows =
          new SegmentSchema(columns, List.of(), null, List.of())
              .rowReader(
                  group.rows(),
                  vector ->
                      Objects.requireNonNull(group.chunk(vector.column().name())).read(vector));
      for (Column column : columns) {
        if (HelperColumn.isTotalled(column.name()) && schema.metrics().contains(column.name())) {
          facts.add(ChunkFacts.ofHelper(column.name(), rows));
        }
      }
    }
    return ChunkFacts.sum(facts).summary(summary.rows(), schema.folding());
  }

  private void checkStart() throws IOException {
    byte[] start = new byte[Footer.MAGIC.length];
    source.read(0, start, start.length);
    if (!Arrays.equals(start, Footer.MAGIC)) {
      throw new CorruptSegmentException(name, "it does not begin as a Parquet file does", null);
    }
  }
}
