package dev.cuvee.controller.state.segments;

/**
 * A durable file in the deep store.
 *
 * @param name contains the segment's name, ends in {@code .parquet}, and is never given again
 * @param crc the CRC-32C of all its bytes
 */
public record StoredFile(String name, long bytes, int crc) {}
