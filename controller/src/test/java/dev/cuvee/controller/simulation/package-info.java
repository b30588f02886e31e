/**
 * Runs the controller's real code in one thread, while a seed picks the work and the faults. Start
 * at {@code Simulation}; {@code Model} and {@code Judge} say what must hold.
 *
 * <p>Concurrency comes from nesting: a call to ZooKeeper or the deep store may run further steps
 * before it returns. See docs/reliability.md.
 */
package dev.cuvee.controller.simulation;
