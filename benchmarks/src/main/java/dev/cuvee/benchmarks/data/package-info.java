/** Seeded data sets, and the folder that keeps them between runs. */
package dev.cuvee.benchmarks.data;
