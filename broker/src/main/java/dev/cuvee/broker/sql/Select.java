package dev.cuvee.broker.sql;

import java.util.Set;

/**
 * A statement that has passed the checks.
 *
 * @param sql the text for DuckDB
 * @param tables the tables it reads, as it spells them
 */
public record Select(String sql, Set<String> tables, boolean readsSegmentName) {}
