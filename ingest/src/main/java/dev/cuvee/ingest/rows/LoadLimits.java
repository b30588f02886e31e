package dev.cuvee.ingest.rows;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.page.ParquetField;

/**
 * What the work on one file may hold, given its share of the memory budget. The limits that users
 * see are those of the {@link #LARGEST} share; see docs/ingestion.md.
 */
public record LoadLimits(long shareBytes) {
  public static final int COLUMNS = ParquetField.MAX_COLUMNS;
  public static final int DEPTH = 1_000;

  /**
   * The size in memory at which a load ends a row group, if its heap is too small for full ones.
   */
  public static final long ROW_GROUP_BYTES = Math.min(64L << 20, RowLimits.HEAP_BYTES / 16);

  /** About the size of the rows that are read and loaded together. */
  public static final long BATCH_BYTES = ROW_GROUP_BYTES / 8;

  /** Enough for most files: a row group, its arrays' room to grow, and its encoded pages. */
  public static final LoadLimits USUAL = new LoadLimits(4 * ROW_GROUP_BYTES);

  /** The limits of a file that has the whole memory budget to itself. */
  public static final LoadLimits LARGEST = new LoadLimits(RowLimits.HEAP_BYTES / 2);

  /** The share to try when this one has proved too small. */
  LoadLimits larger() {
    return new LoadLimits(Math.min(4 * shareBytes, LARGEST.shareBytes));
  }

  public RowLimits row() {
    return RowLimits.of(shareBytes);
  }

  /** Columns times row groups. A segment's footer describes each chunk, and is held in memory. */
  public Limit segmentChunks() {
    return Limit.ofMemory("the segment", shareBytes / 4096, "column chunks");
  }

  /** Once parsed, a footer or schema takes up to about 25 times its size. */
  public Limit metadataBytes() {
    return Limit.ofMemory("the file's footer or schema", shareBytes / 32, "bytes");
  }

  /** What a Parquet reader holds at one time. */
  public Limit pageBytes() {
    return Limit.ofMemory(
        "the memory for a page and the dictionary of each column",
        shareBytes / 2 - ROW_GROUP_BYTES,
        "bytes");
  }

  /** What it takes to decode one column of an uploaded segment, a page at a time. */
  public Limit chunkBytes() {
    return Limit.ofMemory(
        "the memory for a column's dictionary and one page", shareBytes / 8 * 5, "bytes");
  }

  /** Each file takes about 3 KB in the catalog, and several times that while it is published. */
  public Limit jobFiles() {
    return Limit.upTo(100_000, "the job", shareBytes / 16_384, "files");
  }

  /** The part of a request's catalog records that grows with paths and metrics. */
  public Limit jobRecordBytes() {
    return Limit.ofMemory("what the catalog would keep about them", shareBytes / 8, "bytes");
  }

  public Limit storedBlockBytes() {
    return Limit.upTo(256 << 20, "a block", shareBytes / 4, "bytes");
  }

  public Limit unpackedBlockBytes() {
    return Limit.upTo(200 << 20, "an unpacked block", shareBytes / 4, "bytes");
  }
}
