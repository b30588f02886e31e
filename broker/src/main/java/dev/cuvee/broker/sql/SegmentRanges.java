package dev.cuvee.broker.sql;

import java.util.List;

/**
 * The least and greatest value of one column in each of a table's segments, as text.
 *
 * @param type the DuckDB type that the texts are cast to
 * @param ranges two entries for each segment; one that is not known is empty
 */
public record SegmentRanges(String table, String column, String type, List<String> ranges) {}
