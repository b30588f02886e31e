/** How a time is written, and how time is cut into buckets. */
package dev.cuvee.format.time;
