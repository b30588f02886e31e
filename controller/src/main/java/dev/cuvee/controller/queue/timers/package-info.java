/** Runs the controller's recurring chores, on a timer and on request. */
package dev.cuvee.controller.queue.timers;
