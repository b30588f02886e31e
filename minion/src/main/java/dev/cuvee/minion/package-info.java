/** Wires a minion together. Start at {@link dev.cuvee.minion.Minion}. */
package dev.cuvee.minion;
