/**
 * Finds the time ranges whose segments are too small or too large, and the merge levels that would
 * mend them. It reads only the catalog. Start at {@link
 * dev.cuvee.controller.advice.health.TableHealth}.
 */
package dev.cuvee.controller.advice.health;
