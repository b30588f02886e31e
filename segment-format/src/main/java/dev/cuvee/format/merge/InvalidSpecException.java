package dev.cuvee.format.merge;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import dev.cuvee.format.InvalidInputException;

/** A {@link MergeSpec} cannot be built. The caller may know the setting by a more exact key. */
public final class InvalidSpecException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  public final String setting;

  /** The rest of a sentence that begins with the setting. */
  public final String problem;

  @FormatMethod
  InvalidSpecException(String setting, @FormatString String problem, Object... arguments) {
    super(setting + " " + problem.formatted(arguments));
    this.setting = setting;
    this.problem = problem.formatted(arguments);
  }
}
