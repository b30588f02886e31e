/**
 * Loading many files at once: finding them, sharing the cores, and summing up their notes. {@link
 * dev.cuvee.ingest.job.FolderJob} and {@link dev.cuvee.ingest.job.FolderReport} are what the
 * controller and a minion tell each other about a folder.
 */
package dev.cuvee.ingest.job;
