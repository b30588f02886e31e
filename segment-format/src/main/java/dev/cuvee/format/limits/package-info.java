/**
 * How much a load may hold in memory. {@link dev.cuvee.format.limits.Limits} gives the numbers, and
 * {@link dev.cuvee.format.limits.LoadMemory} runs one file's work within the process's budget.
 */
package dev.cuvee.format.limits;
