/**
 * Shows that the simulation and the tests notice when a safety check is removed. {@code
 * .ci/mutants} runs {@link dev.cuvee.controller.simulation.mutants.Mutants}, which lists the
 * checks.
 */
package dev.cuvee.controller.simulation.mutants;
