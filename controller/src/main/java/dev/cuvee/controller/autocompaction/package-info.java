/**
 * Druid's automatic compaction. {@link dev.cuvee.controller.autocompaction.AutoConfigs} stores what
 * users ask for, {@link dev.cuvee.controller.autocompaction.Backlog} derives the work from a
 * table's segments, and {@link dev.cuvee.controller.autocompaction.AutoCompactor} submits it as
 * ordinary compaction tasks.
 */
package dev.cuvee.controller.autocompaction;
