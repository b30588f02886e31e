package dev.cuvee.proto.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
  @Test
  void aKeyMustBeItsCertificates(@TempDir Path folder) throws Exception {
    Certificate own = Certificate.in(folder);
    byte[] key = KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate().getEncoded();
    Path other = Certificate.pem(folder.resolve("other.pem"), "PRIVATE KEY", key);

    assertThat(withKey(own, own.key()).url("::1", 9000)).isEqualTo("https://[::1]:9000");
    assertThatThrownBy(() -> withKey(own, other)).hasMessageContaining("is not the key");
    assertThatThrownBy(() -> withKey(own, own.cert())).hasMessageContaining("PKCS #8");
    assertThatThrownBy(() -> withKey(own, folder.resolve("absent")))
        .hasMessageStartingWith("no such file");
  }

  private static Security withKey(Certificate certificate, Path key) {
    return Security.from(
        Map.of(
            "security.tls.certFile",
            certificate.cert().toString(),
            "security.tls.keyFile",
            key.toString()));
  }
}
