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
import dev.cuvee.format.text.Values;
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

  /** A third argument stands in for a missing value, and for text that is not JSON. */
  static Formula string(Call call) {
    JsonPath path = compile(call.literal(1));
    Formula found = call.on(0, (as, value) -> read(path, value, call.has(2)));
    if (!call.has(2)) {
      return found;
    }
    Formula fallback = call.arguments().get(2);
    return row -> {
      Object text = found.evaluate(row);
      return text == null ? fallback.evaluate(row) : text;
    };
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

  private static @Nullable String read(JsonPath path, Object value, boolean isLenient) {
    try {
      Object document = value instanceof String text ? READING.jsonProvider().parse(text) : value;
      Object found =
          document == null
              ? null
              : path.read(document, path.isDefinite() ? READING : countingMatches());
      return found == null ? null : Values.text(found);
    } catch (JsonPathException e) {
      if (e.getCause() instanceof StreamConstraintsException over
          && over.getOriginalMessage().startsWith("Token count")) {
        throw VALUES.exceeded();
      } else if (isLenient) {
        return null;
      }
      throw new IllegalArgumentException("it is not JSON", e);
    }
  }
}
