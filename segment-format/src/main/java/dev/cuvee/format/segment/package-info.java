/** A segment file: its row groups, its footer and the ledger of what it holds. */
package dev.cuvee.format.segment;
