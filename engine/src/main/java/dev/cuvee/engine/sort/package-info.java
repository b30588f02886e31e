/**
 * The pipeline behind sorting, rollup, dedup and repartitioning: sorted runs, merged by key range.
 */
package dev.cuvee.engine.sort;
