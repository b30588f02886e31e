package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The users who may call over HTTP. Credentials are looked up by hash, to prevent timing attacks.
 */
final class Users {
  static final Pattern KEY = Pattern.compile("security\\.user\\.([^:]+)\\.(password|token|role)");
  private static final Pattern HEADER = Pattern.compile("(?i)(?:Basic|Bearer) +(\\S+)");

  enum Role {
    READER,
    ADMIN
  }

  private final Map<HashCode, Role> roles = new HashMap<>();

  Users(Map<String, String> settings) {
    settings.forEach(
        (key, value) -> {
          Matcher parts = KEY.matcher(key);
          if (parts.matches()) {
            read(parts.group(1), parts.group(2), value, settings);
          }
        });
  }

  boolean isEmpty() {
    return roles.isEmpty();
  }

  /** Either scheme may carry either kind of secret: Pinot's clients call every token Basic. */
  Optional<Role> roleOf(@Nullable String authorization) {
    Matcher header = HEADER.matcher(authorization == null ? "" : authorization);
    return header.matches()
        ? Optional.ofNullable(roles.get(hash(header.group(1))))
        : Optional.empty();
  }

  private void read(String name, String field, String value, Map<String, String> settings) {
    String prefix = "security.user." + name + ".";
    if (field.equals("role")) {
      if (!settings.containsKey(prefix + "password") && !settings.containsKey(prefix + "token")) {
        throw new SecuritySettingException("user " + name + " has neither a password nor a token");
      }
      return;
    }
    String credential =
        field.equals("token")
            ? Security.token(prefix + field, value)
            : Base64.getEncoder().encodeToString((name + ":" + value).getBytes(UTF_8));
    if (roles.put(hash(credential), role(prefix + "role", settings)) != null) {
      throw new SecuritySettingException("user " + name + " has the token of another user");
    }
  }

  private static Role role(String key, Map<String, String> settings) {
    return switch (settings.getOrDefault(key, "reader").toLowerCase(Locale.ROOT)) {
      case "reader" -> Role.READER;
      case "admin" -> Role.ADMIN;
      default -> throw new SecuritySettingException(key + " must be reader or admin");
    };
  }

  /** Some clients leave out Base64's padding. */
  private static HashCode hash(String credential) {
    return Hashing.sha256().hashString(CharMatcher.is('=').trimTrailingFrom(credential), UTF_8);
  }
}
