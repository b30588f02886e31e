package dev.cuvee.format.page;

import org.apache.parquet.format.CompressionCodec;

/**
 * How pages are encoded and compressed.
 *
 * @param level of zstd; the other codecs have none
 * @param usesDeltas whether values without a dictionary get the delta encodings, which older
 *     readers lack
 */
public record PageStyle(CompressionCodec codec, int level, boolean usesDeltas) {
  /** A segment's. A file in any other style is no segment, and is read as other writers' are. */
  public static final PageStyle OWN =
      new PageStyle(CompressionCodec.ZSTD, ChunkEncoder.ZSTD_LEVEL, true);
}
