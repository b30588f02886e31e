/**
 * The controller. Start at {@link dev.cuvee.controller.Controller}, which starts what {@link
 * dev.cuvee.controller.Wiring} builds.
 *
 * <p>Each group of packages uses only those below it:
 *
 * <ol>
 *   <li>{@code api} answers HTTP and gRPC calls.
 *   <li>{@code advice} tells what a task would do, and what a table needs.
 *   <li>{@code work} holds the task types, and {@code upkeep} checks edits, cleans up and repairs.
 *   <li>{@code queue} hands work to minions and commits it. It sees a task type only through {@code
 *       tasktype}.
 *   <li>{@code state} stores the catalog and the files.
 * </ol>
 */
package dev.cuvee.controller;
