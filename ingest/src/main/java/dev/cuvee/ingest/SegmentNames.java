package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.TimeRange;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Pinot's styles of segment name. A name is a proposal: the controller keeps names distinct. */
public final class SegmentNames {
  private static final int MAX_BYTES = 200;
  private static final Pattern ILLEGAL = Pattern.compile("^\\.|[\\\\/:*?\"<>|\\p{Cntrl}]");
  private static final Pattern TEMPLATE_PLACE =
      Pattern.compile("\\$\\{filePathPattern:\\\\(\\d{1,2})}");

  private interface Style {
    String name(String file, @Nullable TimeRange times, @Nullable Integer sequence);
  }

  private final TableConfig table;
  private final Style style;
  private final @Nullable String fixedName;
  private final boolean appendsUuid;
  private final boolean numbersAcrossFolders;

  /**
   * @param type the style, or null for the one that suits the time column
   * @param prefix and {@code postfix} stand around the times, unless the configs give others
   */
  public SegmentNames(
      TableConfig table,
      @Nullable String type,
      Map<String, String> configs,
      String prefix,
      String postfix) {
    Settings settings = new Settings("segment name setting", configs);
    this.table = table;
    String name = settings.text("segment.name");
    String pathPattern = settings.text("file.path.pattern");
    String template = settings.text("segment.name.template");
    Frame frame =
        new Frame(
            settings.text("segment.name.prefix", prefix).strip(),
            settings.text("segment.name.postfix", postfix).strip(),
            settings.flag("exclude.time.in.segment.name", false),
            settings.flag("exclude.sequence.id", false));
    this.appendsUuid = settings.flag("append.uuid.to.segment.name", false);
    this.numbersAcrossFolders = settings.flag("use.global.directory.sequence.id", false);
    settings.refuseUnknown();

    String chosen = type != null ? type : name != null ? "fixed" : inferredType();
    this.fixedName =
        chosen.equalsIgnoreCase("fixed") ? checked(needed(name, "segment.name")) : null;
    this.style =
        switch (chosen.toLowerCase(Locale.ROOT)) {
          case "simple" -> (file, times, sequence) -> frame.around(storedTimes(times), sequence);
          case "normalizeddate" -> (file, times, sequence) -> frame.around(dates(times), sequence);
          case "fixed" -> (file, times, sequence) -> needed(name, "segment.name");
          case "inputfile" ->
              fromPath(
                  needed(pathPattern, "file.path.pattern"),
                  needed(template, "segment.name.template"));
          default ->
              throw new InvalidInputException(
                  "the segment name type is %s; use simple, normalizedDate, fixed or inputFile"
                      .formatted(Excerpts.of(chosen)));
        };
  }

  private record Frame(String prefix, String postfix, boolean omitsTimes, boolean omitsSequence) {
    String around(List<String> times, @Nullable Integer sequence) {
      List<String> parts = new ArrayList<>(List.of(prefix));
      parts.addAll(omitsTimes ? List.of() : times);
      parts.add(postfix);
      parts.add(omitsSequence || sequence == null ? "" : sequence.toString());
      parts.removeIf(String::isEmpty);
      return String.join("_", parts);
    }
  }

  /** Returns the name, if it is fit to be a file's name and a part of a URL. */
  public static String checked(String name) {
    if (name.isBlank()
        || name.getBytes(StandardCharsets.UTF_8).length > MAX_BYTES
        || ILLEGAL.matcher(name).find()) {
      throw new InvalidInputException(
          "%s cannot name a segment; use 1 to %d bytes, without \\ / : * ? \" < > | or a leading dot"
              .formatted(Excerpts.of(name), MAX_BYTES));
    }
    return name;
  }

  /** The name, given the input's path, its rows' times and its position among the job's files. */
  public String name(String file, @Nullable TimeRange times, @Nullable Integer sequence) {
    String name = style.name(file, times, sequence);
    return checked(appendsUuid && fixedName == null ? name + "_" + UUID.randomUUID() : name);
  }

  /** A fixed name stands for the data itself, whichever file that comes from. */
  public String originUri(String uriOfInput) {
    return fixedName == null ? uriOfInput : Origin.uriOfFixedName(fixedName);
  }

  /** Refuses to give several files one fixed name. */
  public void checkCanName(int files) {
    if (fixedName != null && files > 1) {
      throw new InvalidInputException(
          "the fixed segment name '%s' can serve one file, but there are %d"
              .formatted(fixedName, files));
    }
  }

  /** Whether positions count on from one folder to the next, or start again in each. */
  public boolean numbersAcrossFolders() {
    return numbersAcrossFolders;
  }

  private String inferredType() {
    TimeColumn time = table.segmentSchema().time();
    boolean isDateText =
        time != null
            && time.format().hasPattern()
            && table.segmentSchema().column(time.name()).type() == DataType.STRING;
    return isDateText ? "normalizedDate" : "simple";
  }

  private List<String> storedTimes(@Nullable TimeRange times) {
    TimeColumn time = table.segmentSchema().time();
    if (times == null || time == null) {
      return List.of();
    }
    return List.of(
        plain(time.format().toText(times.startMs())), plain(time.format().toText(times.endMs())));
  }

  private static String plain(String time) {
    return ILLEGAL.matcher(time).replaceAll("-").replace(' ', '-');
  }

  private List<String> dates(@Nullable TimeRange times) {
    if (times == null || table.ingestion().refresh()) {
      return List.of();
    }
    boolean hourly = "HOURLY".equalsIgnoreCase(table.ingestion().frequency());
    DateTimeFormatter date =
        DateTimeFormatter.ofPattern(hourly ? "yyyy-MM-dd-HH" : "yyyy-MM-dd", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    return List.of(
        date.format(Instant.ofEpochMilli(times.startMs())),
        date.format(Instant.ofEpochMilli(times.endMs())));
  }

  private static Style fromPath(String pathPattern, String template) {
    Pattern pattern;
    try {
      pattern = Pattern.compile(pathPattern);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("file.path.pattern is no regex: " + e.getDescription(), e);
    }
    return (file, times, sequence) -> {
      Matcher path = pattern.matcher(file);
      if (!path.matches()) {
        throw new InvalidInputException(file + " does not match file.path.pattern " + pathPattern);
      }
      return TEMPLATE_PLACE
          .matcher(template)
          .replaceAll(place -> Matcher.quoteReplacement(group(path, place.group(1))));
    };
  }

  private static String group(Matcher path, String number) {
    int group = Integer.parseInt(number);
    if (group > path.groupCount()) {
      throw new InvalidInputException(
          "segment.name.template uses group " + group + ", which file.path.pattern lacks");
    }
    return path.group(group) == null ? "" : path.group(group);
  }

  private static String needed(@Nullable String value, String key) {
    if (value == null) {
      throw new InvalidInputException("this type of segment name needs the setting " + key);
    }
    return value;
  }
}
