/**
 * Takes tasks back, and tells what a segment was made from. Start at {@link
 * dev.cuvee.controller.upkeep.undo.Undo}.
 *
 * <p>An example, in which task T has two subtasks, and so leaves two lineage entries:
 *
 * <pre>
 *                                            live       hidden    in the trash
 * 1  Segments a, b and c are loaded          a b c
 * 2  T merges a and b into d   (entry 1)     c d        a b
 * 3  T merges c and d into e   (entry 2)     e          a b c d
 * 4  Retention retires a and b               e          c d       a b
 * 5  T is undone                             a' b' c    d e       a b
 * </pre>
 *
 * <p>In line 4 the records of a and b move to the table's history. Line 5 takes three steps:
 *
 * <ol>
 *   <li>{@code TablePlan} finds T's entries, and asks {@code UndoBlockers} about each. The inputs
 *       a, b and c are to return. Segment d is not, since T both made and consumed it.
 *   <li>{@code InputFiles} checks the three files, and copies a and b from the trash to the new
 *       files a' and b'. The segments keep their names.
 *   <li>In one transaction, {@code Reversal} marks both entries as reverted, so that they hide
 *       their outputs d and e instead of their inputs. That shows c, and a' and b' are added.
 *       {@code UndoHolds} then keeps the next task from merging them again.
 * </ol>
 *
 * <p>Had a later task consumed e, it would have to be undone too. Had e been deleted, entry 2 would
 * be <em>kept</em>, and therefore entry 1 as well: undoing them would bring deleted rows back.
 */
package dev.cuvee.controller.upkeep.undo;
