/**
 * Adds new segments to a table. {@link dev.cuvee.controller.work.load.UploadLoader} serves REST
 * requests, and {@link dev.cuvee.controller.work.load.FolderLoadGenerator} the folder task. For
 * both, {@code LoadPlanner} decides which files are new, corrected or known already, and {@code
 * LoadChange} turns that into one change to the table.
 */
package dev.cuvee.controller.work.load;
