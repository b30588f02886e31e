package dev.cuvee.format.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Maps a value, as text, to its partition. */
public final class PartitionFunction {
  private final ToLongFunction<String> hash;
  private final long magnitudeBits;
  private final Normalizer normalizer;
  private final int count;

  /** How a hash becomes a partition id. */
  private enum Normalizer {
    MASK,
    PRE_MODULO_ABS,
    POSITIVE_MODULO,
    ABS,
    NO_OP
  }

  private PartitionFunction(
      ToLongFunction<String> hash, boolean wide, Normalizer usual, int count, Settings settings) {
    this.hash = hash;
    this.magnitudeBits = wide ? Long.MAX_VALUE : Integer.MAX_VALUE;
    this.normalizer =
        settings.get("partitionIdNormalizer", Settings.oneOf(Normalizer.values())).orElse(usual);
    this.count = count;
  }

  public static PartitionFunction of(String name, int count, Map<String, String> config) {
    if (count < 1) {
      throw new InvalidInputException("numPartitions is " + count + "; use a positive number");
    }
    Settings settings = new Settings("functionConfig key", config);
    Function<String, byte[]> bytes =
        settings.get("useRawBytes", Boolean::parseBoolean).orElse(false)
            ? HexFormat.of()::parseHex
            : text -> text.getBytes(UTF_8);
    String function = name.toLowerCase(Locale.ROOT);
    ToLongFunction<String> hash =
        switch (function) {
          case "murmur", "murmur2" -> text -> Hashes.murmur2(bytes.apply(text));
          case "murmur3" -> murmur3(settings, bytes);
          case "fnv" -> fnv(settings, bytes);
          case "hashcode" -> String::hashCode;
          case "bytearray" -> text -> Arrays.hashCode(text.getBytes(UTF_8));
          case "modulo" -> PartitionFunction::wholeNumber;
          case "boundedcolumnvalue" -> position(settings, count);
          default ->
              throw new InvalidInputException(
                  "functionName is '"
                      + name
                      + "'; use Murmur, Murmur3, FNV, HashCode, ByteArray, Modulo or"
                      + " BoundedColumnValue");
        };
    Normalizer usual =
        switch (function) {
          case "hashcode", "bytearray" -> Normalizer.PRE_MODULO_ABS;
          case "modulo", "boundedcolumnvalue" -> Normalizer.POSITIVE_MODULO;
          default -> Normalizer.MASK;
        };
    boolean wide =
        function.equals("modulo")
            || (function.equals("fnv") && variant(settings, "").endsWith("64"));
    return new PartitionFunction(hash, wide, usual, count, settings);
  }

  public int partition(String value) {
    long code = hash.applyAsLong(value);
    long id =
        switch (normalizer) {
          case MASK -> (code & magnitudeBits) % count;
          case PRE_MODULO_ABS -> code == ~magnitudeBits ? 0 : Math.abs(code % count);
          case POSITIVE_MODULO -> Math.floorMod(code, count);
          case ABS -> Math.abs(code % count);
          case NO_OP -> code;
        };
    return (int) id;
  }

  private static ToLongFunction<String> murmur3(Settings settings, Function<String, byte[]> bytes) {
    int seed = settings.atLeast(Integer.MIN_VALUE, "seed", 0);
    String variant = variant(settings, "x86_32");
    HashFunction standard = Hashing.murmur3_32_fixed(seed);
    return switch (variant) {
      case "x86_32" -> text -> standard.hashBytes(bytes.apply(text)).asInt();
      case "x64_32" -> text -> Hashes.murmur3x64(bytes.apply(text), seed);
      default -> throw settings.refusal("variant", variant, "use x86_32 or x64_32");
    };
  }

  private static ToLongFunction<String> fnv(Settings settings, Function<String, byte[]> bytes) {
    String variant = variant(settings, "fnv1a_32");
    if (!variant.matches("fnv1a?_(32|64)")) {
      throw settings.refusal("variant", variant, "use fnv1a_32, fnv1_32, fnv1a_64 or fnv1_64");
    }
    boolean xorFirst = variant.contains("a");
    boolean wide = variant.endsWith("64");
    return text -> Hashes.fnv(bytes.apply(text), xorFirst, wide);
  }

  private static long wholeNumber(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new InvalidInputException(
          "The Modulo partition function needs whole numbers, not '" + text + "'", e);
    }
  }

  private static ToLongFunction<String> position(Settings settings, int count) {
    String delimiter = settings.text("columnValuesDelimiter", "");
    if (delimiter.isEmpty()) {
      throw settings.refusal("columnValuesDelimiter", "", "use the text between the columnValues");
    }
    String listed = settings.text("columnValues", "");
    List<String> values = Splitter.on(delimiter).omitEmptyStrings().splitToList(listed);
    if (values.size() + 1 != count) {
      throw settings.refusal("columnValues", listed, "use one value fewer than numPartitions");
    }
    Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < values.size(); i++) {
      positions.putIfAbsent(values.get(i), i + 1);
    }
    return text -> positions.getOrDefault(text, 0);
  }

  private static String variant(Settings settings, String absent) {
    return settings.get("variant").orElse(absent).toLowerCase(Locale.ROOT);
  }
}
