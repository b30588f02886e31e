package dev.cuvee.format.page;

import java.util.List;
import java.util.stream.Stream;

/**
 * One column of one row group, ready to be stored.
 *
 * @param parts the bytes of its pages, in order
 */
public record Pages(ChunkInfo info, List<byte[]> parts) {
  /** Splices another chunk's pages after these. Neither may have a dictionary. */
  public Pages followedBy(Pages next) {
    return new Pages(
        info.followedBy(next.info), Stream.concat(parts.stream(), next.parts.stream()).toList());
  }
}
