/** Lets a controller that does not lead take any request, by passing it on to the one that does. */
package dev.cuvee.controller.api.forwarding;
