package dev.cuvee.format.limits;

/**
 * An upper bound on one thing that a load holds in memory.
 *
 * @param subject what a message calls the thing, such as "a cell"
 * @param growsWithMemory whether a load with more memory has a higher limit
 */
public record Limit(String subject, long max, String unit, boolean growsWithMemory) {
  public static Limit fixed(String subject, long max, String unit) {
    return new Limit(subject, max, unit, false);
  }

  /** As much as {@code fits} in memory, but never over {@code ceiling}. */
  public static Limit upTo(long ceiling, String subject, long fits, String unit) {
    return new Limit(subject, Math.min(ceiling, fits), unit, fits < ceiling);
  }

  public static Limit ofMemory(String subject, long fits, String unit) {
    return new Limit(subject, fits, unit, true);
  }

  public void check(long amount) {
    if (amount > max) {
      throw exceeded();
    }
  }

  public OverLimitException exceeded() {
    return exceeded(subject, "");
  }

  /** For a caller that can say more exactly what is too large, or name another cause. */
  public OverLimitException exceeded(String exactSubject, String otherCause) {
    boolean isMebibytes = unit.equals("bytes") && max % (1 << 20) == 0;
    String amount = isMebibytes ? (max >> 20) + " MiB" : max + " " + unit;
    return new OverLimitException(
        exactSubject + " is over the limit of " + amount + otherCause, growsWithMemory);
  }
}
