package dev.cuvee.format.transform;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.jayway.jsonpath.Configuration;
import com.jayway.jsonpath.EvaluationListener.EvaluationContinuation;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.JsonPathException;
import com.jayway.jsonpath.Option;
import com.jayway.jsonpath.spi.json.JacksonJsonProvider;
import com.jayway.jsonpath.spi.mapper.JacksonMappingProvider;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes values out of JSON, with the library and so the path syntax that Pinot has. */
final class JsonPaths {
  private static final Limit VALUES = RowLimits.LARGEST.nestedValues();

  /** Keeps no keys from one row to the next. A value is at most three tokens, with its key. */
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxTokenCount(3 * VALUES.max()).build())
          .build();

  private static final ObjectMapper JSON =
      new ObjectMapper(PARSERS)
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final Configuration READING =
      Configuration.builder()
          .jsonProvider(new JacksonJsonProvider(JSON))
          .mappingProvider(new JacksonMappingProvider(JSON))
          .options(Option.SUPPRESS_EXCEPTIONS)
          .build();

  private JsonPaths() {}

  /**
   * A third argument stands in for a missing or unsuitable value, and for text that is not JSON.
   */
  static Formula find(Call call, Call.Unary conversion) {
    JsonPath path = compile(call.literal(1));
    Formula found =
        call.on(
            0,
            (as, value) -> {
              Object match = read(path, value);
              return match == null ? null : conversion.apply(as, match);
            });
    if (!call.has(2)) {
      return found;
    }
    Formula fallback = call.arguments().get(2);
    return row -> {
      try {
        Object value = found.evaluate(row);
        return value == null ? fallback.evaluate(row) : value;
      } catch (BadValueException e) {
        return fallback.evaluate(row);
      }
    };
  }

  static Formula parsed(Call call) {
    JsonPath root = compile("$");
    return call.on(0, (as, value) -> read(root, value));
  }

  private static JsonPath compile(String path) {
    try {
      return JsonPath.compile(path);
    } catch (JsonPathException e) {
      throw new IllegalArgumentException("has a bad path: " + e.getMessage(), e);
    }
  }

  /** The library keeps the path of each match, and a scan such as {@code $..*} can find many. */
  private static Configuration countingMatches() {
    RowBudget matches = new RowBudget(RowLimits.LARGEST);
    return READING.setEvaluationListeners(
        match -> {
          matches.addNestedValues(1);
          matches.addChars(match.path().length());
          return EvaluationContinuation.CONTINUE;
        });
  }

  private static @Nullable Object read(JsonPath path, Object value) {
    try {
      Object document = value instanceof String text ? READING.jsonProvider().parse(text) : value;
      return document == null
          ? null
          : asValue(
              path.read(document, path.isDefinite() ? READING : countingMatches()),
              new RowBudget(RowLimits.LARGEST));
    } catch (JsonPathException e) {
      if (e.getCause() instanceof StreamConstraintsException over
          && over.getOriginalMessage().startsWith("Token count")) {
        throw VALUES.exceeded();
      }
      throw new IllegalArgumentException("it is not JSON", e);
    }
  }

  /** The libraries have kinds of number that are not among the {@link Values}. */
  private static @Nullable Object asValue(@Nullable Object json, RowBudget budget) {
    if (json instanceof Integer || json instanceof BigInteger) {
      return Values.numeral(json.toString());
    } else if (json instanceof List<?> list) {
      budget.addNestedValues(list.size());
      List<@Nullable Object> values = new ArrayList<>();
      list.forEach(each -> values.add(asValue(each, budget)));
      return values;
    } else if (json instanceof Map<?, ?> map) {
      budget.addNestedValues(map.size());
      Map<String, @Nullable Object> values = new LinkedHashMap<>();
      map.forEach((key, each) -> values.put(String.valueOf(key), asValue(each, budget)));
      return values;
    }
    return json;
  }
}
