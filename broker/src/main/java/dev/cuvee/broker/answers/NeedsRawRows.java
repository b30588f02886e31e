package dev.cuvee.broker.answers;

/** A form that is not on the allow-list. Only rows that were never folded can answer it. */
final class NeedsRawRows extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Refusal refusal;

  NeedsRawRows(Refusal refusal) {
    super(refusal.cause(), null, false, false);
    this.refusal = refusal;
  }

  NeedsRawRows(String cause) {
    this(new Refusal(cause));
  }

  Refusal refusal() {
    return refusal;
  }
}
