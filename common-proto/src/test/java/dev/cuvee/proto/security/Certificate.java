package dev.cuvee.proto.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A new self-signed certificate for 127.0.0.1 and no other name, from the JDK's keytool. */
public record Certificate(Path cert, Path key) {
  public static Certificate in(Path folder) throws Exception {
    Path file = folder.resolve("store.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "role", "-dname", "CN=test"));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-storepass", "throwaway"));
    command.addAll(List.of("-keystore", file.toString()));
    Path log = folder.resolve("keytool.log");
    ProcessBuilder keytool = new ProcessBuilder(command).redirectErrorStream(true);
    int exit = keytool.redirectOutput(log.toFile()).start().waitFor();
    assertThat(exit).as(Files.readString(log)).isZero();

    char[] password = "throwaway".toCharArray();
    KeyStore store = KeyStore.getInstance(file.toFile(), password);
    return new Certificate(
        pem(folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("role").getEncoded()),
        pem(folder.resolve("key.pem"), "PRIVATE KEY", store.getKey("role", password).getEncoded()));
  }

  static Path pem(Path file, String kind, byte[] content) throws Exception {
    return Files.write(
        file,
        List.of(
            "-----BEGIN " + kind + "-----",
            Base64.getMimeEncoder().encodeToString(content),
            "-----END " + kind + "-----"));
  }
}
