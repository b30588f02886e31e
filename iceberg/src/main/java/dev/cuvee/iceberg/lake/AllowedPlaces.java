package dev.cuvee.iceberg.lake;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a cluster's operator allows. A cluster in one process also reaches loopback and its own
 * machine's files.
 */
public record AllowedPlaces(List<String> addresses, List<String> locations, boolean isStandalone)
    implements Reach {
  private static final String ADDRESSES = "controller.iceberg.allowedAddresses";
  private static final String LOCATIONS = "controller.iceberg.allowedLocations";
  private static final Pattern LOOPBACK =
      Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?(/.*)?");

  /** A server or a file system would resolve these, which could lead outside what is allowed. */
  private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)/(\\.|%2e){1,2}(/|$)");

  public static AllowedPlaces from(Settings settings) {
    return new AllowedPlaces(
        settings.list(ADDRESSES),
        settings.list(LOCATIONS),
        settings.flag("controller.standalone", false));
  }

  @Override
  public void checkAddress(String url) {
    if (!(isStandalone && LOOPBACK.matcher(url).matches())
        && addresses.stream().noneMatch(allowed -> holds(allowed, url))) {
      throw refusal(url, ADDRESSES);
    }
  }

  @Override
  public void checkLocation(String location, boolean hasOwnKeys) {
    boolean isLocal = LakeFiles.localPath(location).isPresent();
    if (!(isLocal ? isStandalone : hasOwnKeys)
        && locations.stream().noneMatch(allowed -> holds(plain(allowed), plain(location)))) {
      throw refusal(location, LOCATIONS);
    }
  }

  private static String plain(String location) {
    return location.replaceFirst("^file:(//)?", "").replaceFirst("^s3[an]:", "s3:");
  }

  private static boolean holds(String allowed, String place) {
    return (place + "/").startsWith(allowed.replaceFirst("/*$", "/"))
        && !DOT_SEGMENT.matcher(place).find();
  }

  private static InvalidInputException refusal(String place, String setting) {
    return new InvalidInputException(
        "%s is not among the places that the controller's setting %s allows"
            .formatted(place, setting));
  }
}
