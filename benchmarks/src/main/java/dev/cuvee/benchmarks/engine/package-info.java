/** The main classes of the JVMs that are timed. */
package dev.cuvee.benchmarks.engine;
