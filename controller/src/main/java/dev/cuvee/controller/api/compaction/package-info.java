/** Druid's REST calls for compaction tasks and automatic compaction. */
package dev.cuvee.controller.api.compaction;
