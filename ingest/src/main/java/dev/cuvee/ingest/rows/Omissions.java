package dev.cuvee.ingest.rows;

import java.util.List;

/**
 * The rows and columns of a file that did not reach its segment.
 *
 * @param notes for the user: the skipped rows, and the columns that only the file or only the table
 *     has
 */
public record Omissions(long skippedRows, List<String> notes) {}
