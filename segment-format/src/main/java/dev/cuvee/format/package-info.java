/**
 * What a table holds and how a segment stores it. Start at {@code schema}, then {@code segment}.
 */
package dev.cuvee.format;
