/**
 * The deep store: where segment files live, and the trash where deleted ones wait. Start at {@link
 * dev.cuvee.controller.state.deepstore.DeepStore}, which has a folder and an S3 implementation.
 */
package dev.cuvee.controller.state.deepstore;
