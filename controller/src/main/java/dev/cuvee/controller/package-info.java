/** Wires the controller's parts together. Start at {@link dev.cuvee.controller.Controller}. */
package dev.cuvee.controller;
