package dev.cuvee.benchmarks.check;

/** An output is not what it should be. */
public final class WrongResultException extends Exception {
  private static final long serialVersionUID = 1;

  WrongResultException(String message) {
    super(message);
  }

  public static void expect(String what, Object expected, Object actual)
      throws WrongResultException {
    if (!expected.equals(actual)) {
      throw new WrongResultException(what + ": expected " + expected + ", got " + actual);
    }
  }
}
