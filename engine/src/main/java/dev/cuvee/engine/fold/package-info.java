/** Folds rows that have equal keys into one: the aggregations. */
package dev.cuvee.engine.fold;
