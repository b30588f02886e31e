package dev.cuvee.controller.state.catalog;

import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a level did to a segment's rows, as the segment's mark stores it.
 *
 * @param text as in {@code rollup 1d round=1h erase=a,b shard=hash(a)x8 sort=a}. A level merges
 *     again what has another text than its own, so the spelling must never change
 * @param type null if no level has merged the rows, or one has only cut them apart
 */
public record Recipe(
    String text,
    @Nullable MergeType type,
    @Nullable TimeGrain rounding,
    List<String> erased,
    boolean shards,
    boolean sorts) {
  /** A grain has a space before its zone, so not every space begins a part. */
  private static final Pattern BEFORE_PART = Pattern.compile(" (?=(round|erase|shard|sort)=)");

  /** A plan asks for the recipe of every segment, and a table has only a few. */
  private static final LoadingCache<String, Recipe> PARSED =
      CacheBuilder.newBuilder().maximumSize(1_000).build(CacheLoader.from(Recipe::parse));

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
    return PARSED.getUnchecked(segment.getMerge().getRecipe());
  }

  public static Recipe parse(String text) {
    Map<String, String> parts = new HashMap<>();
    Splitter.on(BEFORE_PART)
        .splitToStream(text)
        .skip(1)
        .map(part -> part.split("=", 2))
        .forEach(part -> parts.put(part[0], part[1]));
    MergeType type =
        switch (text.split(" ", 2)[0]) {
          case "concat" -> MergeType.CONCAT;
          case "rollup" -> MergeType.ROLLUP;
          case "dedup" -> MergeType.DEDUP;
          default -> null;
        };
    return new Recipe(
        text,
        type,
        parts.containsKey("round") ? TimeGrain.parse(parts.get("round")) : null,
        Splitter.on(',').omitEmptyStrings().splitToList(parts.getOrDefault("erase", "")),
        parts.containsKey("shard"),
        parts.containsKey("sort"));
  }

  public boolean erases() {
    return !erased.isEmpty();
  }

  /** Whether rows with equal keys became one. */
  public boolean joinsKeys() {
    return type == MergeType.ROLLUP || type == MergeType.DEDUP;
  }

  /** Whether rows may have become equal without being duplicates. */
  public boolean makesRowsAlike() {
    return type == MergeType.ROLLUP || (type == MergeType.CONCAT && erases());
  }

  private static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
