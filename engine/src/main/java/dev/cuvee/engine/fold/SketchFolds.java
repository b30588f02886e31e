package dev.cuvee.engine.fold;

import com.google.common.primitives.Longs;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.sketch.DistinctSketch;
import dev.cuvee.format.sketch.PercentileSketch;
import java.util.List;
import java.util.Optional;

/** Folds the sketches that keep answers. A member is a sketch, or a loaded row's single value. */
public final class SketchFolds {
  private SketchFolds() {}

  public static Fold of(HelperColumn kind, int index, String column) {
    return new StringFold(
        index,
        "sketch '" + column + "'",
        kind == HelperColumn.DISTINCT ? SketchFolds::distinct : SketchFolds::percentiles);
  }

  /**
   * What a file holds for a row. A single number is left out, since the metric's own column has it.
   * A distinct column is erased, so its single value is hashed.
   */
  public static Optional<byte[]> toStored(HelperColumn kind, byte[] member) {
    if (kind == HelperColumn.DISTINCT && DistinctSketch.isValue(member)) {
      return Optional.of(distinct(List.of(member)));
    }
    boolean isNumber = kind == HelperColumn.PERCENTILES && member.length == Double.BYTES;
    return member.length == 0 || isNumber ? Optional.empty() : Optional.of(member);
  }

  private static byte[] percentiles(List<byte[]> members) {
    PercentileSketch sketch = new PercentileSketch();
    for (byte[] member : members) {
      if (member.length == Double.BYTES) {
        sketch.add(Double.longBitsToDouble(Longs.fromByteArray(member)), 1);
      } else {
        sketch.addSketch(member);
      }
    }
    return sketch.toBytes();
  }

  private static byte[] distinct(List<byte[]> members) {
    DistinctSketch sketch = new DistinctSketch();
    members.forEach(sketch::add);
    return sketch.toBytes();
  }
}
