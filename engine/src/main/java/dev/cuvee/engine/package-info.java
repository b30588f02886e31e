/**
 * Merges segment files into new ones. Start at {@code MergeEngine}; docs/engine.md has the design.
 */
package dev.cuvee.engine;
