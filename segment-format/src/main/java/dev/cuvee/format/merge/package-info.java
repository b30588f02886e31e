/** What a merge must do, as the planner tells it to the engine, and the proof that it did. */
package dev.cuvee.format.merge;
