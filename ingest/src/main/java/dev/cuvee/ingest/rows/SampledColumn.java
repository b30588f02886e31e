package dev.cuvee.ingest.rows;

import dev.cuvee.format.schema.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of some files, as far as a guess at its type needs it.
 *
 * @param type what the files say its values are; null where single values are text, which may still
 *     spell numbers or times
 * @param values those of the first rows that are not null, as text, with lists taken apart
 * @param laterValues of the other rows, one value of each shape: see {@link CellShape}
 * @param hasGaps whether some row has no value
 */
public record SampledColumn(
    String name,
    @Nullable DataType type,
    boolean multiValue,
    List<String> values,
    List<String> laterValues,
    boolean hasGaps) {}
