/**
 * Tables whose files another catalog keeps. Start at {@link
 * dev.cuvee.controller.api.attached.Attachments}.
 */
package dev.cuvee.controller.api.attached;
