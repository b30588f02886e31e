/**
 * Gives a query on a table that keeps answers the result that the loaded rows would have given, or
 * refuses it. Start at {@link dev.cuvee.broker.answers.KeptAnswers}.
 *
 * <p>Each <i>mention</i> of such a table is taken by itself, with the SELECT whose FROM clause
 * names it. Whatever is computed above that SELECT needs no rule, since its rows are already right.
 * Take
 *
 * <pre>SELECT region, avg(ms) FROM logs WHERE ts >= '2024-05-06 10:00' GROUP BY region</pre>
 *
 * <ol>
 *   <li>{@code QuestionReader} finds what it needs: the columns {@code region}, {@code ms$sum} and
 *       {@code ms$count}, and that the test of {@code ts} has one result within each rounded step.
 *       It knows an allow-list of forms. Any other form needs rows that were never folded.
 *   <li>{@code TierCheck} finds the rolled-up rows that the WHERE clause can reach, and whether
 *       they meet those needs. Hourly rows do, and daily rows of 6 May do not.
 *   <li>If they do, {@code avg(ms)} becomes {@code sum(ms$sum) / sum(ms$count)}. If it reaches
 *       none, the SELECT stays as it is.
 * </ol>
 */
package dev.cuvee.broker.answers;
