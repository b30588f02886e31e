package dev.cuvee.it.answers;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Draws queries of a table. Most are made only of the forms that a rollup promises to answer. The
 * others have a <i>risky</i> part somewhere, which may be refused unless it reads only raw rows.
 */
final class DrawnQueries {
  record Query(String sql, boolean mayBeRefused) {}

  private final DrawnTable table;
  private final Random random;
  private boolean allowsRisk;
  private boolean readsOnlyRawRows;
  private boolean tookRisk;

  DrawnQueries(DrawnTable table, long seed) {
    this.table = table;
    this.random = new Random(seed);
  }

  Query next() {
    allowsRisk = random.nextInt(5) < 2;
    readsOnlyRawRows = allowsRisk && random.nextInt(4) == 0;
    tookRisk = false;
    String sql = statement();
    return new Query(sql, tookRisk && !readsOnlyRawRows);
  }

  private String statement() {
    return either(
        () ->
            oneOf(
                this::aggregation,
                this::aggregation,
                this::aggregation,
                this::above,
                this::join,
                this::ofSets,
                this::withSubquery),
        () ->
            oneOf(
                () -> "select %s, %s from %s".formatted(key(), metric(), source()),
                () ->
                    "select count(*), sum(m) from (select %s as m from %s)"
                        .formatted(metric(), source()),
                () ->
                    "select distinct %s, sum(ms) over (partition by region) from %s"
                        .formatted(key(), source()),
                () ->
                    "select count(*) from (select region from %s union all select region from %s)"
                        .formatted(source(), source()),
                () ->
                    "select count(*) from (select status from %s except all select status from %s)"
                        .formatted(source(), source()),
                () ->
                    "select %s from (select * from %s) where %s"
                        .formatted(aggregate(), source(), condition()),
                () ->
                    "with w as (from %s) select %s, %s from w group by 1"
                        .formatted(source(), key(), aggregate()),
                () ->
                    "select count(*), sum(a.ms) from (from %s) a join (from %s) b on a.who = b.who and a.status > b.status"
                        .formatted(source(), source()),
                () ->
                    "select count(*) from (select * from %s order by ts limit 50) where status = 500"
                        .formatted(source())));
  }

  private String aggregation() {
    String aggregates = several(this::aggregate);
    String having =
        oneOf(
            () -> "",
            () -> "",
            () -> " having count(*) > " + random.nextInt(20),
            () -> " having " + exactAggregate() + " >= 3");
    return oneOf(
        () -> "select %s from %s%s".formatted(aggregates, source(), having),
        () ->
            "select %s, %s from %s group by all%s"
                .formatted(several(this::key), aggregates, source(), having),
        () ->
            "select %s as k, %s from %s group by k%s"
                .formatted(key(), aggregates, source(), having),
        () ->
            "select region, status, %s from %s group by %s (region, status)%s"
                .formatted(aggregates, source(), pick("rollup", "cube"), having),
        () -> "select distinct %s from %s".formatted(several(this::key), source()));
  }

  /** Columns {@code k} and {@code v}, where the values are exact and so can be ranked. */
  private String pairs() {
    return "select %s as k, %s as v from %s group by 1"
        .formatted(key(), exactAggregate(), source());
  }

  private String above() {
    return oneOf(
        () ->
            "select k, sum(v) over (order by k), lag(v) over (order by k) from (%s)"
                .formatted(pairs()),
        () ->
            "with p as (%s) select median(v), count(*) from p where v > (select min(v) from p)"
                .formatted(pairs()),
        () -> pairs() + " order by v desc, k limit 3",
        () ->
            "select %s as k, rank() over (order by %s), count(*) / sum(count(*)) over () from %s group by 1"
                .formatted(key(), exactAggregate(), source()),
        () ->
            "select a.k, a.v, b.v from (%s) a %s join (%s) b on a.k::varchar = b.k::varchar"
                .formatted(pairs(), pick("", "left", "full"), pairs()));
  }

  private String join() {
    String names =
        "(values ('eu', 'Europe', 2), ('eu', 'EU', 3), ('asia', 'Asia', 5)) names(code, label, weight)";
    String aggregates = several(this::aggregate) + pick("", ", sum(weight * ms)", ", sum(weight)");
    return oneOf(
        () ->
            "select label, %s from %s %s join %s on region = code%s group by 1"
                .formatted(aggregates, table.name, pick("", "left"), names, where()),
        () ->
            "select label, %s from %s left join %s on region = code and %s group by 1"
                .formatted(aggregates, names, table.name, conditionOrRaw()),
        () ->
            "select label, %s from %s, %s%s group by 1"
                .formatted(aggregates, table.name, names, where()),
        () ->
            "select label from %s %s join %s on region = code and %s"
                .formatted(names, pick("semi", "anti"), table.name, conditionOrRaw()));
  }

  private String ofSets() {
    String key = key();
    return oneOf(
        () ->
            "select %1$s from %2$s %3$s select %1$s from %4$s"
                .formatted(key, source(), pick("union", "intersect", "except"), source()),
        () ->
            "select 'a', %s from %s union all select 'b', %s from %s"
                .formatted(exactAggregate(), source(), exactAggregate(), source()));
  }

  private String withSubquery() {
    return oneOf(
        () ->
            pairs() + " having v > (select %s / 10 from %s)".formatted(exactAggregate(), source()),
        () ->
            "select %s from %s and region in (select region from %s)"
                .formatted(aggregate(), filteredSource(), source()),
        () ->
            "select code, (select %s from %s and region = code) from (values ('eu'), ('asia')) v(code)"
                .formatted(aggregate(), filteredSource()),
        () ->
            "select code from (values ('eu'), ('us'), ('asia')) v(code) where exists (from %s and region = code)"
                .formatted(filteredSource()));
  }

  private String source() {
    return table.name + where();
  }

  private String filteredSource() {
    return table.name + " where " + conditionOrRaw();
  }

  private String where() {
    return !readsOnlyRawRows && random.nextInt(4) == 0 ? "" : " where " + conditionOrRaw();
  }

  private String conditionOrRaw() {
    return condition() + (readsOnlyRawRows ? " and ts >= " + table.literal(table.rawFrom()) : "");
  }

  private String condition() {
    return oneOf(
        this::test,
        this::test,
        () -> "(%s %s %s)".formatted(test(), pick("and", "or"), test()),
        () -> "(ts >= %s and ts < %s)".formatted(time(0, 3), time(3, DrawnTable.DAYS)),
        () -> "not (%s)".formatted(test()));
  }

  private String test() {
    return either(
        () ->
            oneOf(
                () ->
                    pick(
                        "region = 'eu'",
                        "region is null",
                        "status >= 500",
                        "region in ('us', 'asia')",
                        "region like 'e%'",
                        "status // 100 = 2"),
                () -> "ts %s %s".formatted(pick(">=", "<"), time(0, DrawnTable.DAYS)),
                () ->
                    "%s::date %s date '%s'"
                        .formatted(
                            localTime(),
                            pick("=", ">", "<="),
                            DrawnTable.FIRST_DAY.plusDays(random.nextInt(DrawnTable.DAYS))),
                () -> "dayofweek(%s) in (0, 6)".formatted(localTime())),
        () ->
            oneOf(
                () ->
                    "%s %s".formatted(metric(), pick("> 50", "= 0", "is null", "between 1 and 20")),
                () ->
                    pick(
                        "page = 'home'",
                        "page is null",
                        "who = 'u1'",
                        "who is not null",
                        "ms > bytes"),
                () -> "ts %s %s".formatted(pick(">", "<=", "=", "<>"), time(0, DrawnTable.DAYS)),
                () ->
                    "%s(%s) %s"
                        .formatted(
                            pick("minute", "hour", "second"),
                            zonedTime(),
                            pick("< 10", "= 0", "% 2 = 0"))));
  }

  private String time(int fromDay, int toDay) {
    Instant border = table.border(fromDay + random.nextInt(toDay - fromDay + 1));
    return table.literal(
        isRisky() ? border.plus(Duration.ofMinutes(pick(1, 5, 15, 30, 60, 360, -60))) : border);
  }

  private String key() {
    return either(
        () ->
            oneOf(
                () ->
                    pick(
                        "region",
                        "status",
                        "status >= 500",
                        "coalesce(upper(region), '?')",
                        "region || status"),
                () -> "date_trunc('%s', %s)".formatted(pick("day", "week", "month"), localTime()),
                () ->
                    pick(
                            "%s::date",
                            "dayname(%s)",
                            "strftime(%s, '%%Y-%%m-%%d')",
                            "time_bucket(interval 2 day, %s)")
                        .formatted(localTime()),
                () ->
                    (table.coarseStep.toHours() == 1 ? "hour(%s)" : "day(%s)")
                        .formatted(localTime())),
        () ->
            oneOf(
                () -> pick("page", "who", "ts", "ms // 1000", "cpu is null", "ts::varchar"),
                () -> "date_trunc('%s', %s)".formatted(pick("minute", "hour", "day"), zonedTime()),
                () ->
                    "time_bucket(interval %s minute, %s)"
                        .formatted(pick(5, 7, 15, 90, 360), zonedTime()),
                () ->
                    pick(
                            "hour(%s)",
                            "minute(%s)",
                            "%s::date",
                            "%s::time",
                            "epoch(%s)::bigint // 1800",
                            "(%s + interval 20 minute)::date")
                        .formatted(zonedTime())));
  }

  /** By the clocks of the zone that the table is rounded in. */
  private String localTime() {
    return "(%s at time zone '%s')".formatted(table.timestamp(), table.zone);
  }

  private String zonedTime() {
    return pick(
            "%s",
            "timezone('Europe/Paris', %s)",
            "(%s at time zone 'America/New_York')",
            "(%s at time zone 'Asia/Kathmandu')")
        .formatted(table.timestamp());
  }

  private String aggregate() {
    return oneOf(
        this::exactAggregate,
        this::exactAggregate,
        () -> "avg(%s)%s".formatted(linear(), filter()),
        () -> "%s / nullif(%s, 0)".formatted(exactAggregate(), exactAggregate()),
        () ->
            switch (table.cpuAggregation) {
              case "lastWithTime" -> "arg_max(cpu, ts)";
              case "firstWithTime" -> "arg_min(cpu, ts)";
              default -> "count(distinct region)";
            });
  }

  private String exactAggregate() {
    return either(
            () ->
                oneOf(
                    () ->
                        pick(
                            "count(*)",
                            "count(region)",
                            "count(distinct status)",
                            "max(status)",
                            "sum(status)",
                            "count_if(status = 500)"),
                    () -> "%s(%s)".formatted(pick("count", "sum", "min", "max"), metric()),
                    () -> "%s(%s)".formatted(pick("count", "sum"), linear()),
                    () ->
                        "%s(%s)"
                            .formatted(
                                pick("min", "max"),
                                pick(
                                        "2 * %s + 1",
                                        "5 - %s", "coalesce(%s, -1)", "if(status = 500, %s, 0)")
                                    .formatted(metric()))),
            () ->
                oneOf(
                    () ->
                        pick(
                                "median(%s)",
                                "sum(distinct %s)",
                                "count(distinct %s)",
                                "sum(abs(%s))",
                                "max(abs(%s))",
                                "sum(%s * ms)",
                                "sum(%s + cpu)",
                                "max(%s - ms)",
                                "sum(floor(%s))",
                                "sum((%s > 5)::int)",
                                "max(%s %% 7)")
                            .formatted(metric()),
                    () ->
                        pick(
                            "count(distinct who)",
                            "count(page)",
                            "count(distinct ts)",
                            "median(status)",
                            "arg_max(ms, ts)",
                            "arg_min(cpu, ts)",
                            "arg_max(cpu, ts)",
                            "arg_max(status, ts)")))
        + filter();
  }

  private String filter() {
    return random.nextInt(4) == 0 ? " filter (where " + test() + ")" : "";
  }

  private String linear() {
    return oneOf(
        this::metric,
        () ->
            pick(
                    "2 * %s + 1",
                    "-%s", "%s / 4", "%s * status", "3 - %s", "coalesce(%s, 2)", "%s::double")
                .formatted(metric()),
        () ->
            pick(
                "ms + bytes",
                "bytes - 2 * ms",
                "ms + coalesce(cpu, 0)",
                "(status = 500)::int",
                "1"),
        () ->
            "case when %s then %s%s end"
                .formatted(test(), metric(), pick("", " else 0", " else ms")));
  }

  private String metric() {
    return pick("ms", "bytes", "cpu", "price", table.hasLaterMetric() ? "later" : "ms");
  }

  private String several(Supplier<String> item) {
    return Stream.generate(item).limit(1 + random.nextInt(3)).collect(Collectors.joining(", "));
  }

  private String either(Supplier<String> promised, Supplier<String> risky) {
    return isRisky() ? risky.get() : promised.get();
  }

  private boolean isRisky() {
    boolean risky = allowsRisk && random.nextInt(4) == 0;
    tookRisk |= risky;
    return risky;
  }

  @SafeVarargs
  private String oneOf(Supplier<String>... choices) {
    return choices[random.nextInt(choices.length)].get();
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
