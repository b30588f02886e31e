package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.datasketches.theta.UpdateSketch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransformsTest {
  @TempDir Path folder;

  /** A backtick in a function stands for a single quote. */
  private Loader loader(String type, String function, String more) {
    return new Loader(
        folder,
        "'dimensionFieldSpecs':[{'name':'out','dataType':'%s'},{'name':'n','dataType':'INT'}]"
            .formatted(type),
        "'transformConfigs':[{'columnName':'out','transformFunction':'%s'}%s"
            .formatted(function, more)
            .replace("`", "\\u0027"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      LONG    | fromEpochDays(n)                                        | 604800000
      LONG    | from_epoch_minutes_bucket(n, 10)                        | 4200000
      LONG    | toEpochHours(ms)                                        | 474805
      LONG    | toEpochMinutesRounded(ms, 60)                           | 28488300
      LONG    | toEpochSecondsBucket(ms, 10)                            | 170929980
      LONG    | fromDateTime(day, `dd/MM/yyyy`)                         | 1709251200000
      LONG    | fromDateTime(day, `dd/MM/yyyy`, `Europe/Paris`)         | 1709247600000
      STRING  | toDateTime(ms, `yyyy-MM-dd HH:mm`, `Asia/Tokyo`)        | 2024-03-01 22:30
      LONG    | dateTrunc(`week`, ms)                                   | 1708905600000
      LONG    | dateTrunc(`quarter`, ms / 1000, `SECONDS`, `UTC`, `DAYS`) | 19723
      STRING  | concat(lower(name), upper(name), `-`)                   | éa-ÉA
      STRING  | concat(name, absent)                                    | NULL
      STRING  | jsonPathString(doc, `$.a[1]`)                           | x
      STRING  | jsonPathString(doc, `$.b.c`, `none`)                    | none
      LONG    | jsonPathLong(doc, `$.a[0]`) + jsonPathLong(doc, `$.a[1]`, 4) | 5
      DOUBLE  | jsonPathDouble(doc, `$.a[0]`) / 2                       | 0.5
      STRING  | jsonFormat(jsonPathArray(doc, `$.a`))                   | "[1,""x""]"
      STRING  | jsonFormat(split(replace(day, `0`, `/`), `/`))          | "[""1"",""3"",""2"",""24""]"
      LONG    | coalesce(absent, null, n, 8)                            | 7
      LONG    | (N + 2) * -3 % 5                                        | -2
      LONG    | n / 2                                                   | 3
      DOUBLE  | n / 2 + 0.25                                            | 3.75
      BOOLEAN | n between 1 and 7 and name not in (`a`, `b`)            | true
      BOOLEAN | absent > 1 or n != 7                                    | NULL
      BOOLEAN | absent is null and not (n < 7)                          | true
      BOOLEAN | nine < ms                                               | true
      """)
  void functionsGiveTheirValues(String type, String function, String expected) throws IOException {
    String csv =
        "n;ms;day;name;doc;nine\n7;1709299800000;01/03/2024;Éa;\"{\"\"a\"\":[1,\"\"x\"\"]}\";9";
    assertThat(loader(type, function, "]").rows(csv)).containsExactly(expected + "|7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      Groovy({n + 1}, n)       | Groovy is not supported
      reverse(n)               | 'reverse' is not supported
      n like `a%`              | 'LIKE' is not supported
      cast(n as int)           | is not supported
      lower(distinct n)        | is not supported
      lower(n, n)              | takes 1 argument, not 2
      dateTrunc(`age`, n)      | has the unit 'age'
      split(n, ``)             | needs a text that is not empty
      toHLL(n, 30)             | log2m is 30
      lower(out)               | cannot read its own result
      n +                      | is not an expression
      """)
  void whatIsNotKnownIsRefusedOnSave(String function, String message) {
    assertThatThrownBy(() -> loader("STRING", function, "]"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("transformConfigs, column 'out'")
        .hasMessageContaining(message);
  }

  @Test
  void transformsFillOnlyNullsAndTheFilterSeesTheirResults() throws IOException {
    BuiltSegment segment =
        loader(
                "LONG",
                "twice + 1",
                ",{'columnName':'twice','transformFunction':'n * 2'}],'filterConfig':{'filterFunction':'n = `N/A` or out > 20'}")
            .build("out,n\n,1\n5,2\n,10\n,N/A\n4,\n");
    assertThat(Loader.rows(segment)).containsExactly("3|1", "5|2", "4|NULL");
    assertThat(segment.omissions().notes()).containsExactly("the filter dropped 2 rows");
  }

  @Test
  void aValueThatAFunctionCannotTakeMakesABadRow() {
    assertThatThrownBy(() -> loader("LONG", "fromEpochDays(d)", "]").build("n,d\n1,x\n"))
        .hasMessageStartingWith("in.csv, line 2, column 'out': 'x' is not a number");
  }

  @Test
  void sketchesHashValuesByTheirType() throws IOException {
    UpdateSketch theta = UpdateSketch.builder().build();
    theta.update(7);
    assertThat(bytesOf("toThetaSketch(n)")).isEqualTo(theta.compact().toByteArray());
    HyperLogLog hll = new HyperLogLog(8);
    hll.offer("ann");
    assertThat(bytesOf("toHLL(name)")).isEqualTo(hll.getBytes());
  }

  private byte[] bytesOf(String function) throws IOException {
    Path segment = loader("BYTES", function, "]").build("n,name\n7,ann\n").path();
    return HexFormat.of().parseHex(Loader.query("select hex(out) from '" + segment + "'").get(0));
  }
}
