package dev.cuvee.proto.client;

/**
 * The version of the assignments and payloads that this release makes and understands. A controller
 * gives work only to minions with at least its own version, and a minion still runs older work.
 */
public final class WorkVersion {
  /** Raise it in any release whose work an earlier minion would do wrongly, or not at all. */
  public static final int CURRENT = 1;

  private WorkVersion() {}
}
