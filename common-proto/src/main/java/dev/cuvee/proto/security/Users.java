package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Enums;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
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
  private static final Pattern KEY =
      Pattern.compile("security\\.user\\.([^:]+)\\.(password|token|role)");
  private static final Pattern HEADER = Pattern.compile("(?i)(?:Basic|Bearer) +(\\S+)");

  enum Role {
    READER,
    ADMIN
  }

  private final Map<HashCode, Role> roles = new HashMap<>();

  Users(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    properties.keySet().stream()
        .map(KEY::matcher)
        .filter(Matcher::matches)
        .map(key -> key.group(1))
        .distinct()
        .forEach(name -> add(name, settings));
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

  private void add(String name, Settings settings) {
    String prefix = "security.user." + name + ".";
    String roleName = settings.get(prefix + "role").orElse("reader").toUpperCase(Locale.ROOT);
    Role role = Enums.getIfPresent(Role.class, roleName).orNull();
    if (role == null) {
      throw new InvalidInputException(prefix + "role must be reader or admin");
    }
    List<String> credentials = new ArrayList<>();
    settings.get(prefix + "token", Security::token).ifPresent(credentials::add);
    settings
        .get(prefix + "password")
        .map(password -> (name + ":" + password).getBytes(UTF_8))
        .ifPresent(login -> credentials.add(Base64.getEncoder().encodeToString(login)));
    if (credentials.isEmpty()) {
      throw new InvalidInputException("user " + name + " has neither a password nor a token");
    }
    for (String credential : credentials) {
      if (roles.put(hash(credential), role) != null) {
        throw new InvalidInputException("user " + name + " has the token of another user");
      }
    }
  }

  /** Some clients leave out Base64's padding. */
  private static HashCode hash(String credential) {
    return Hashing.sha256().hashString(CharMatcher.is('=').trimTrailingFrom(credential), UTF_8);
  }
}
