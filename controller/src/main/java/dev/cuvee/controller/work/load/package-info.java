/**
 * Takes new segments into a table, whether built here from an upload or pushed by a job. {@link
 * dev.cuvee.controller.work.load.LoadPlanner} decides which are new, corrected or known already,
 * and {@link dev.cuvee.controller.work.load.Publisher} applies that in one transaction.
 */
package dev.cuvee.controller.work.load;
