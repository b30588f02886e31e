/**
 * Druid's automatic compaction. {@link dev.cuvee.controller.work.autocompaction.AutoConfigs} stores
 * what users ask for, {@link dev.cuvee.controller.work.autocompaction.Backlog} derives the work
 * from a table's segments, and {@link dev.cuvee.controller.work.autocompaction.AutoCompactor}
 * submits it as ordinary compaction tasks.
 */
package dev.cuvee.controller.work.autocompaction;
