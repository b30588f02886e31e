/** The threads, memory and scratch space that one merge works with. */
package dev.cuvee.engine.work;
