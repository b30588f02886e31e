/**
 * Turns people's files into segments. Start at {@link dev.cuvee.ingest.SegmentBuilder}: a format's
 * reader (a package each) hands cells to package {@code rows}, which turns them into values and
 * writes row groups. {@link dev.cuvee.ingest.SegmentInspector} checks a segment that was built
 * elsewhere, {@code guess} proposes a table for some files, and {@code job} handles many files.
 */
package dev.cuvee.ingest;
