/**
 * Druid's automatic compaction. {@code AutoConfigs} stores what users ask for, and {@code Backlog}
 * derives the work from a table's segments. {@code AutoCompactor} searches now and then, and gives
 * the queue a {@code ChunkFeed} for each table with work. The queue takes ordinary compaction tasks
 * from these as capacity frees up.
 */
package dev.cuvee.controller.work.autocompaction;
