/** The deep store: where segment files live, and where deleted ones wait before they go. */
package dev.cuvee.controller.state.deepstore;
