package dev.cuvee.proto.client;

import java.net.InetAddress;
import org.apache.commons.io.function.Uncheck;

/** The host that a role tells the others to connect to. */
public final class AdvertisedHost {
  private AdvertisedHost() {}

  /** The host that the role listens on or, if that is every interface, the machine's name. */
  public static String of(String listeningHost) {
    return Uncheck.get(
        () ->
            InetAddress.getByName(listeningHost).isAnyLocalAddress()
                ? InetAddress.getLocalHost().getHostName()
                : listeningHost);
  }
}
