package dev.cuvee.controller.state.deepstore;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The folders in S3 whose objects a task may load. The controller lists them and signs each read,
 * so minions need no credentials.
 */
public final class S3Inputs {
  public static final String KEY = "controller.ingestion.allowedS3Uris";

  private static final Pattern FOLDER = Pattern.compile("(s3a?)://([\\w.-]{3,255})(/.*?)??/?");

  /** A server may resolve . or .. in a key, which could lead outside the allowed folder. */
  private static final Pattern DOT_SEGMENT = Pattern.compile("/\\.\\.?(/|$)");

  /** Both URIs end in a slash. */
  private record Allowed(String folderUri, String bucketUri, S3Bucket bucket) {
    String keyOf(String uri) {
      return uri.substring(bucketUri.length());
    }
  }

  private final List<Allowed> allowed = new ArrayList<>();

  /** Reaches the folders with the controller's S3 settings, wherever its deep store is. */
  public S3Inputs(Map<String, String> properties) {

    for (String uri : new Settings(properties).list(KEY)) {
      Matcher folder = FOLDER.matcher(uri);
      if (!folder.matches()) {
        throw new InvalidInputException(
            KEY + " must list folders of the form s3://bucket/prefix, with commas between them");
      }
      String bucketUri = "s3://" + folder.group(2);
      S3Settings settings = S3Settings.from(folder.group(1) + "://" + folder.group(2), properties);
      String path = folder.group(3) == null ? "" : folder.group(3);
      allowed.add(new Allowed(bucketUri + path + "/", bucketUri + "/", new S3Bucket(settings)));
    }
  }

  /**
   * One page of the objects at any depth below a folder, in the order of their keys.
   *
   * @param after the URI of the last object of the page before, or empty
   */
  public List<InputObject> list(String folderUri, String after) throws IOException {
    String folder = folderUri + "/";
    Allowed place = placeOf(folder);
    if (after.isEmpty()) {
      new LakeTables(above -> namesIn(place, above)).refuse(folder);
    }
    return page(place, folder, after);
  }

  public SignedRequest signRead(String uri) throws IOException {
    Allowed place = placeOf(uri);
    return place.bucket().signGet(place.keyOf(uri));
  }

  private static List<InputObject> page(Allowed place, String folder, String after)
      throws IOException {
    return place
        .bucket()
        .page(place.keyOf(folder), after.isEmpty() ? null : place.keyOf(after))
        .stream()
        .map(
            object ->
                InputObject.newBuilder()
                    .setUri(place.bucketUri() + object.key())
                    .setBytes(object.size())
                    .setVersion(object.size() + " " + object.lastModified() + " " + object.eTag())
                    .build())
        .toList();
  }

  private static List<String> namesIn(Allowed place, String folder) throws IOException {
    try {
      return page(place, folder, "").stream()
          .map(object -> object.getUri().substring(folder.length()))
          .toList();
    } catch (IOException e) {
      if (folder.startsWith(place.folderUri())) {
        throw e;
      }
      // The credentials need not reach above the allowed folder.
      return List.of();
    }
  }

  private Allowed placeOf(String uri) {
    return allowed.stream()
        .filter(place -> uri.startsWith(place.folderUri()) && !DOT_SEGMENT.matcher(uri).find())
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "%s is not in a folder that tasks may read; the controller's setting %s lists those"
                        .formatted(uri, KEY)));
  }
}
