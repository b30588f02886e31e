package dev.cuvee.ingest.rows;

import java.util.List;

/**
 * What of a file did not reach its segment.
 *
 * @param notes for the user: the skipped rows, and the columns that only one side has
 */
public record Omissions(long skippedRows, List<String> notes) {}
