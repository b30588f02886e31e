package dev.cuvee.format.ingest.rows;

import dev.cuvee.format.schema.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a file's first rows.
 *
 * @param type what the file says its values are; null if it does not say, as in CSV, or where
 *     numbers and text mix
 * @param values those that are not null, as text, with lists taken apart
 * @param hasLeadingZeros whether untyped text such as 007 stands anywhere in the file
 */
public record SampledColumn(
    String name,
    @Nullable DataType type,
    boolean multiValue,
    List<String> values,
    boolean hasLeadingZeros) {}
