package dev.cuvee.controller.tasktype;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cuvee.format.merge.MergeSpec;
import org.apache.commons.io.function.Uncheck;

/**
 * A commit reads its spec three times under the catalog's lock, and parsing it takes 0.1 ms or
 * more. A table's subtasks share a few specs, so they are cached.
 */
final class ParsedSpecs {
  private static final int MAX_CHARS = 16 << 20;
  private static final Cache<String, MergeSpec> BY_PAYLOAD =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_CHARS)
          .weigher((String payload, MergeSpec spec) -> payload.length())
          .build();

  private ParsedSpecs() {}

  static MergeSpec of(String payload) {
    return BY_PAYLOAD
        .asMap()
        .computeIfAbsent(payload, json -> Uncheck.apply(MergeSpec::parse, json));
  }
}
