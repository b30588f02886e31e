package dev.cuvee.proto.security;

/** Settings that are wrong or unsafe. The message names the key, and never holds a secret. */
public final class SecuritySettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  SecuritySettingException(String message) {
    super(message);
  }

  SecuritySettingException(String message, Exception cause) {
    super(message, cause);
  }
}
