package dev.cuvee.controller.state.catalog;

import com.google.common.base.Splitter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a level did to a segment's rows, as the segment's mark stores it.
 *
 * @param text as in {@code rollup 1d round=1h erase=a,b shard=hash(a)x8 sort=a}. A level merges
 *     again what has another text than its own, so the spelling must never change
 * @param type null if no level has merged the rows, or one has only cut them apart
 */
public record Recipe(
    String text, @Nullable MergeType type, boolean erases, boolean shards, boolean sorts) {

  public static Recipe of(MergeLevel level) {
    MergeSpec spec = level.spec();
    StringBuilder text = new StringBuilder(lowerCase(spec.type()) + " " + spec.layout().bucket());
    if (spec.changes().rounding() != null) {
      text.append(" round=").append(spec.changes().rounding());
    }
    if (!spec.changes().erased().isEmpty()) {
      text.append(" erase=")
          .append(String.join(",", spec.changes().erased().stream().sorted().toList()));
    }
    Sharding sharding = spec.layout().sharding();
    if (sharding != null) {
      text.append(" shard=" + lowerCase(sharding.kind()))
          .append("(" + String.join(",", sharding.columns()) + ")")
          .append(
              sharding.shards() == null ? "~" + sharding.targetRows() : "x" + sharding.shards());
    }
    if (!level.sortBy().isEmpty()) {
      text.append(" sort=").append(String.join(",", level.sortBy()));
    }
    return parse(text.toString());
  }

  public static Recipe of(SegmentRecord segment) {
    return parse(segment.getMerge().getRecipe());
  }

  public static Recipe parse(String text) {
    List<String> keys = new ArrayList<>();
    for (String word : Splitter.on(' ').split(text)) {
      keys.add(word.contains("=") ? word.substring(0, word.indexOf('=') + 1) : word);
    }
    MergeType type =
        switch (keys.get(0)) {
          case "concat" -> MergeType.CONCAT;
          case "rollup" -> MergeType.ROLLUP;
          case "dedup" -> MergeType.DEDUP;
          default -> null;
        };
    return new Recipe(
        text, type, keys.contains("erase="), keys.contains("shard="), keys.contains("sort="));
  }

  /** Whether rows with equal keys became one. */
  public boolean joinsKeys() {
    return type == MergeType.ROLLUP || type == MergeType.DEDUP;
  }

  /** Whether rows may have become equal without being duplicates. */
  public boolean makesRowsAlike() {
    return type == MergeType.ROLLUP || (type == MergeType.CONCAT && erases);
  }

  private static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
