package dev.cuvee.format.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
  private static final int MAX_SLIPS = 3;
  private static final int SHORTEST_PREFIX = 3;

  private Spelling() {}

  /** The nearest name, if it is a few slips away or begins with what was typed. */
  public static Optional<String> closest(String typed, Collection<String> names) {
    String word = typed.toLowerCase(Locale.ROOT);
    int allowed = Math.min(MAX_SLIPS, Math.max(1, word.length() / 3));
    return names.stream()
        .filter(name -> Math.abs(name.length() - word.length()) <= allowed)
        .filter(name -> slips(word, name) <= allowed)
        .min(Comparator.comparingInt(name -> slips(word, name)))
        .or(
            () ->
                names.stream()
                    .filter(name -> name.toLowerCase(Locale.ROOT).startsWith(word))
                    .filter(name -> word.length() >= SHORTEST_PREFIX)
                    .findFirst());
  }

  /** How many letters to add, drop, change or swap with a neighbour. Case does not count. */
  public static int slips(String typed, String name) {
    String word = typed.toLowerCase(Locale.ROOT);
    String goal = name.toLowerCase(Locale.ROOT);
    int[][] cost = new int[word.length() + 1][goal.length() + 1];
    for (int i = 0; i <= word.length(); i++) {
      for (int j = 0; j <= goal.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int change = cost[i - 1][j - 1] + (word.charAt(i - 1) == goal.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(change, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        if (i > 1
            && j > 1
            && word.charAt(i - 1) == goal.charAt(j - 2)
            && word.charAt(i - 2) == goal.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], 1 + cost[i - 2][j - 2]);
        }
      }
    }
    return cost[word.length()][goal.length()];
  }
}
