package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.security.Users.Role;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest {
  private static final String PASSWORD = "security.user.ann.password";
  private static final String TOKEN = "0123456789abcdef";

  @Test
  void listeningBeyondLoopbackNeedsAllCredentialsOrTheNamedSetting() {
    assertThatThrownBy(
            () -> Security.from(Map.of(PASSWORD, "pw")).checkListening("broker", "0.0.0.0"))
        .hasMessageContaining("set security.clusterSecret and security.zookeeper.password");
    for (Map<String, String> settings :
        List.of(
            Map.of("security.allowAnonymous", "true"),
            Map.of(
                PASSWORD,
                "pw",
                "security.clusterSecret",
                TOKEN,
                "security.zookeeper.password",
                "pw"))) {
      assertThatCode(() -> Security.from(settings).checkListening("broker", "0.0.0.0"))
          .doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "security.user.ann.role",
        "security.user.ann.token",
        "security.clusterSecret",
        "security.allowAnonymous",
        "security.tls.certFile",
        "security.tls.caFile",
        "controller.admin.access.control.principals",
        "pinot.broker.tls.keystore.path"
      })
  void aMistakenSettingIsRefusedWithoutItsValue(String key) {
    assertThatThrownBy(() -> Security.from(Map.of(key, "hunter2")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aBlankSecretIsRefusedRatherThanTakenForNone() {
    assertThatThrownBy(() -> Security.from(Map.of(PASSWORD, " ")))
        .hasMessage(PASSWORD + " has no value");
  }

  @Test
  void aUserIsKnownByPasswordOrTokenAndOnlyReadsByDefault() {
    Users users =
        new Users(
            Map.of(
                PASSWORD,
                "pw",
                "security.user.ann.token",
                TOKEN,
                "security.user.ann.role",
                "Admin",
                "security.user.b.c.password",
                "pw"));

    assertThat(users.roleOf(basic("ann:pw"))).contains(Role.ADMIN);
    assertThat(users.roleOf("Bearer " + TOKEN)).contains(Role.ADMIN);
    assertThat(users.roleOf(basic("b.c:pw"))).contains(Role.READER);
    assertThat(users.roleOf(basic("ann:wrong"))).isEmpty();
    assertThat(users.roleOf(null)).isEmpty();
  }

  @Test
  void aUserNeedsACredentialOfTheirOwn() {
    assertThatThrownBy(() -> new Users(Map.of("security.user.ann.role", "admin")))
        .hasMessage("user ann has neither a password nor a token");
    assertThatThrownBy(
            () -> new Users(Map.of("security.user.a.token", TOKEN, "security.user.b.token", TOKEN)))
        .hasMessageEndingWith("has the token of another user");
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }
}
