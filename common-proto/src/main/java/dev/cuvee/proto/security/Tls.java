package dev.cuvee.proto.security;

import dev.cuvee.format.InvalidInputException;
import io.grpc.util.CertificateUtils;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A role's certificate and the authorities that it trusts, from PEM files. */
public final class Tls {
  private static final char[] NO_PASSWORD = {};

  private interface PemReader<T> {
    T read(InputStream in) throws IOException, GeneralSecurityException;
  }

  private final KeyManager[] keys;
  private final TrustManager[] trust;
  private final SSLContext context;

  /** Kept, because the JDK reuses a connection only for the same factory. */
  private final SSLSocketFactory sockets;

  private Tls(KeyManager[] keys, TrustManager[] trust) throws GeneralSecurityException {
    this.keys = keys;
    this.trust = trust;
    context = SSLContext.getInstance("TLS");
    context.init(keys, trust, null);
    sockets = context.getSocketFactory();
  }

  /** For a client that trusts the certificates in this file, and no others. */
  public static SSLSocketFactory trusting(Path caFile) {
    try {
      return new Tls(new KeyManager[0], trustIn(caFile)).sockets;
    } catch (IOException | GeneralSecurityException e) {
      throw new InvalidInputException("cannot trust " + caFile + ": " + e.getMessage(), e);
    }
  }

  /** Without a CA file, it trusts what the JVM trusts. */
  static Tls ofRole(Path certFile, Path keyFile, @Nullable Path caFile) {
    X509Certificate[] chain = certificates(certFile);
    PrivateKey key =
        read(keyFile, "unencrypted PKCS #8 key for RSA or EC", CertificateUtils::getPrivateKey);
    try {
      if (!isPair(key, chain[0])) {
        throw new InvalidInputException(
            keyFile + " is not the key of the first certificate in " + certFile);
      }
      KeyStore store = emptyStore();
      store.setKeyEntry("role", key, NO_PASSWORD, chain);
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, NO_PASSWORD);
      return new Tls(keys.getKeyManagers(), trustIn(caFile));
    } catch (IOException | GeneralSecurityException e) {
      throw new InvalidInputException("cannot use " + certFile + ": " + e.getMessage(), e);
    }
  }

  KeyManager[] keys() {
    return keys;
  }

  TrustManager[] trust() {
    return trust;
  }

  SSLContext context() {
    return context;
  }

  SSLSocketFactory sockets() {
    return sockets;
  }

  private static boolean isPair(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    if (!key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())) {
      return false;
    }
    Signature signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }

  private static TrustManager[] trustIn(@Nullable Path caFile)
      throws IOException, GeneralSecurityException {
    KeyStore store = null;
    if (caFile != null) {
      store = emptyStore();
      for (X509Certificate authority : certificates(caFile)) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust.getTrustManagers();
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static X509Certificate[] certificates(Path file) {
    X509Certificate[] found = read(file, "certificate", CertificateUtils::getX509Certificates);
    if (found.length == 0) {
      throw new InvalidInputException(file + " holds no certificate in PEM");
    }
    return found;
  }

  private static <T> T read(Path file, String wanted, PemReader<T> reader) {
    try (InputStream in = Files.newInputStream(file)) {
      return reader.read(in);
    } catch (NoSuchFileException e) {
      throw new InvalidInputException("no such file: " + file, e);
    } catch (IOException e) {
      throw new InvalidInputException("cannot read " + file + ": " + e, e);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new InvalidInputException(file + " holds no " + wanted + " in PEM", e);
    }
  }
}
