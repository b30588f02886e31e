/**
 * Clears away what readers no longer see. Start at {@link
 * dev.cuvee.controller.upkeep.retention.RetentionManager}.
 *
 * <p>A segment that was replaced, deleted or expired is first <em>retired</em>: its record leaves
 * the catalog, and then its file moves to the trash. Days later the file is deleted. An
 * <em>orphan</em> is a stored file that the catalog never named, and a <em>sweep</em> moves orphans
 * to the trash.
 */
package dev.cuvee.controller.upkeep.retention;
