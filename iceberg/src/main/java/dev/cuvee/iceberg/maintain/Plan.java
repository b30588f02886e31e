package dev.cuvee.iceberg.maintain;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work that a table needs now.
 *
 * @param notes why files are left alone
 * @param rollupProblem why the rollup that was asked for is stopped; null if it is not
 */
public record Plan(List<Batch> batches, List<String> notes, @Nullable String rollupProblem) {}
