/**
 * What all input formats share: opening a file, turning its cells into a schema's values, and
 * gathering those into row groups. A reader talks to {@link dev.cuvee.ingest.rows.RowWriter}.
 */
package dev.cuvee.ingest.rows;
