/**
 * What a segment's record remembers of the tasks that made it. All task types mark their outputs
 * through this package.
 */
package dev.cuvee.controller.work.marks;
