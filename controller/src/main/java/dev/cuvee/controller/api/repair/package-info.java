/** The REST calls for undo, a segment's history, quarantine and parked work. */
package dev.cuvee.controller.api.repair;
