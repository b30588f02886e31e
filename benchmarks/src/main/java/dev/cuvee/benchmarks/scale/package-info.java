/** Times a controller with a very large catalog and many minions. Start at {@code ScaleRun}. */
package dev.cuvee.benchmarks.scale;
