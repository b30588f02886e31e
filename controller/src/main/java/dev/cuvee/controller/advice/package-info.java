/**
 * Answers questions about a table, and changes nothing. Start at {@link
 * dev.cuvee.controller.advice.preview.DryRun} for what a task would do, and {@link
 * dev.cuvee.controller.advice.health.TableHealth} for the sizes of its segments.
 */
package dev.cuvee.controller.advice;
