package dev.cuvee.proto.client;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** The host that a role tells the others to connect to. */
public final class AdvertisedHost {
  private AdvertisedHost() {}

  /** The host that the role listens on or, if that is every interface, the machine's name. */
  public static String of(String listeningHost) {
    try {
      return InetAddress.getByName(listeningHost).isAnyLocalAddress()
          ? InetAddress.getLocalHost().getHostName()
          : listeningHost;
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }
}
