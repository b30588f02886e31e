package dev.cuvee.broker.view;

/**
 * A helper column as SQL shows it. Where a file leaves it out, it is worked out from the row.
 *
 * @param type its DuckDB type
 * @param isStored false if no file has it, as for the sum of a metric whose own column is the sum
 * @param whenNull SQL over the view's columns and the stored helpers
 */
public record Helper(String name, String type, boolean isStored, String whenNull) {}
