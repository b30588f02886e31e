/** Runs Pinot's batch ingestion job specs: builds a segment per file here, then pushes them all. */
package dev.cuvee.cli.job;
