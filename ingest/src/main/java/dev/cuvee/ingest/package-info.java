/**
 * Builds one segment from one of a user's files. Start at {@link dev.cuvee.ingest.SegmentBuilder}:
 * a format's reader (a package each) hands cells to package {@code rows}, which turns them into
 * values and writes row groups.
 */
package dev.cuvee.ingest;
