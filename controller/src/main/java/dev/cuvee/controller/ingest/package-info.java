/**
 * Takes new segments into a table, whether built here from an upload or pushed by a job. {@link
 * dev.cuvee.controller.ingest.LoadPlanner} decides which are new, corrected or known already, and
 * {@link dev.cuvee.controller.ingest.Publisher} applies that in one transaction.
 */
package dev.cuvee.controller.ingest;
