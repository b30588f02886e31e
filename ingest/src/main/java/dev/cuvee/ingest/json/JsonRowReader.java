package dev.cuvee.ingest.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;

/** Reads JSON objects that follow each other, or that stand in an array. */
public final class JsonRowReader implements RowReader {
  /** The parts of Jackson's messages that are meant for programmers. */
  private static final Pattern TECHNICAL_DETAILS =
      Pattern.compile(
          ", from `[^`]*`| \\((for \\w+ starting|start marker) at .*|: enable `.*|\\R.*",
          Pattern.DOTALL);

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    try (JsonParser json = parsers(limits).createParser(content)) {
      try {
        new JsonRecords(file, json, rows, limits).readAll();
      } catch (OverLimitException e) {
        throw e.at("line " + json.currentLocation().getLineNr());
      } catch (JsonProcessingException e) {
        if (e.getOriginalMessage().startsWith("String value length")) {
          throw limits
              .row()
              .cellChars()
              .exceeded()
              .at("line " + json.currentLocation().getLineNr());
        }
        throw file.refusal(json.currentLocation().getLineNr(), explain(e));
      } catch (BadValueException e) {
        throw file.refusal(json.currentLocation().getLineNr(), "the file " + e.getMessage());
      }
    } catch (CharConversionException e) {
      throw file.refusal("the file is not Unicode text; save it as JSON in UTF-8");
    }
  }

  /** A factory remembers the keys that its parsers have met, so each file gets its own. */
  private static JsonFactory parsers(LoadLimits limits) {
    return JsonFactory.builder()
        .enable(
            JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
            JsonReadFeature.ALLOW_TRAILING_COMMA,
            JsonReadFeature.ALLOW_JAVA_COMMENTS)
        .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(LoadLimits.DEPTH)
                .maxStringLength((int) limits.row().cellChars().max())
                .build())
        .build();
  }

  private static String explain(JsonProcessingException failure) {
    String message = TECHNICAL_DETAILS.matcher(failure.getOriginalMessage()).replaceAll("");
    if (failure instanceof JsonEOFException || message.startsWith("Unexpected end-of-input")) {
      return "the file is cut short";
    }
    return (failure instanceof StreamConstraintsException
            ? "the JSON is over a limit: "
            : "this is not JSON: ")
        + message;
  }
}
