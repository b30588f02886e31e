package dev.cuvee.broker.sql;

import java.util.List;
import java.util.Set;

/**
 * A statement that has passed the checks.
 *
 * @param sql the text for DuckDB
 * @param tables the tables it reads, as it spells them
 * @param filteredColumns in lower case, the columns whose bounds may rule out segments
 * @param pins what may rule out hashed segments, for each mention of a table
 * @param nowMs the value of {@code now()}, which must be the same for pruning and running
 */
public record Select(
    String sql,
    Set<String> tables,
    List<String> filteredColumns,
    List<EqualityFilters> pins,
    long nowMs) {}
