/** Starts an engine in a process of its own, and measures it from outside. */
package dev.cuvee.benchmarks.run;
