package dev.cuvee.proto.security;

import com.google.common.net.InetAddresses;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Detects requests that another site's page makes through a user's browser. */
final class WebPages {
  /** No web site can own one of these names. */
  private static final Pattern RESERVED = Pattern.compile("(.*\\.)?localhost|.*\\.internal");

  private final String ownHost;
  private final boolean loopback;
  private final List<String> allowedHosts;

  WebPages(String ownHost, List<String> allowedHosts) {
    this.ownHost = ownHost;
    this.loopback = Security.isLoopback(ownHost);
    this.allowedHosts = allowedHosts;
  }

  static boolean mayBeFromAnotherSite(Context request, boolean changes) {
    String site = request.header("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String origin = request.header("Origin");
    if (origin != null) {
      return !origin.equalsIgnoreCase(request.scheme() + "://" + request.host());
    }
    // Over plain HTTP to another machine, a browser sends neither header with an image's GET.
    String agent = request.userAgent();
    return changes
        && request.method().equals(HandlerType.GET)
        && agent != null
        && agent.startsWith("Mozilla/");
  }

  /**
   * Guards against DNS rebinding, in which a site points its own name at this server so that the
   * browser treats the two as one origin.
   */
  boolean isOwnName(String requestedHost) {
    String host = requestedHost.toLowerCase(Locale.ROOT);
    return InetAddresses.isUriInetAddress(host)
        || RESERVED.matcher(host).matches()
        || (!loopback && !host.contains("."))
        || host.equalsIgnoreCase(ownHost)
        || allowedHosts.contains(host)
        || isMachineName(host);
  }

  private static boolean isMachineName(String host) {
    try {
      return host.equalsIgnoreCase(InetAddress.getLocalHost().getHostName());
    } catch (UnknownHostException nameless) {
      return false;
    }
  }
}
