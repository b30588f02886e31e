import { get, path, send } from "../api.js";
import { h, patch } from "../dom.js";
import { count, plural, time } from "../format.js";
import { tableLink, taskLink } from "../links.js";
import { action, card, commands, confirm, empty, grid, heading, toast } from "../parts.js";

const MOST_TABLES = 20;
const MOST_ROWS = 100;

/** Without a segment, it retries all of the table's, and its parked work. */
async function retry(table, segment) {
  const body = segment && { segments: [segment] };
  const { released, problems, tasks, obstacles } = await send("POST", path`tables/${table}/quarantine/retry`, { body });
  toast(problems.length + obstacles.length > 0 ? "warn" : "good", [
    `Released ${plural(released.length, "segment")}.`,
    problems.length > 0 && `${count(problems.length)} still cannot be read: ${problems[0].reason}.`,
    tasks.length > 0 && `Began ${plural(tasks.length, "task")}.`,
    ...obstacles,
  ].filter(Boolean).join(" "));
}

async function drop(table, { segment, rows, source }) {
  const sure = await confirm("Drop this segment?", `Drop ${plural(rows, "row")}`,
    h("p", h("code", segment), ` leaves ${table}, and its ${plural(rows, "row")} with it. Undo cannot bring them back.`),
    source && h("p", "It was loaded from ", h("code", source), ". Load that file again to get the rows back."));
  if (!sure) return;
  await send("POST", path`tables/${table}/quarantine/drop`, { body: { segments: [segment] } });
  toast("good", `Dropped ${segment}.`);
}

const since = (item) => time(Date.parse(item.since));

const segmentColumns = (table) => [
  ["Segment", (bad) => [
    h("a.name", { href: tableLink(table, { segment: bad.segment }) }, bad.segment),
    h("div.problem", bad.reason),
    h("div.muted.long", "A good copy belongs at ", h("code", bad.location))]],
  ["Rows", (bad) => count(bad.rows), "number"],
  ["Since (UTC)", since, "number"],
  ["Actions", (bad) => [action("Retry", () => retry(table, bad.segment)), " ", action("Drop…", () => drop(table, bad))], "number"],
];

const PARKED_COLUMNS = [
  ["Parked subtask", (work) => [
    h("a.name", { href: taskLink(work.subtask.replace(/_\d+$/, "")) }, work.subtask),
    h("div.problem", work.reason),
    !work.resumable && h("div.muted", "An ad hoc task has to be submitted again.")]],
  ["Inputs", (work) => count(work.inputSegments), "number"],
  ["Since (UTC)", since, "number"],
];

const more = (items, most, noun) =>
  items.length > most && h("p.muted", `And ${plural(items.length - most, `more ${noun}`)}, which `, h("code", "cuvee quarantine"), " lists.");

function tableCard({ table, segments, parked }) {
  const shown = card([h("a", { href: tableLink(table) }, table), action("Retry all", () => retry(table))],
    segments.length > 0 && grid(segmentColumns(table), segments.slice(0, MOST_ROWS), (bad) => bad.segment),
    more(segments, MOST_ROWS, "segment"),
    parked.length > 0 && grid(PARKED_COLUMNS, parked.slice(0, MOST_ROWS), (work) => work.subtask),
    more(parked, MOST_ROWS, "subtask"));
  shown.dataset.key = table;
  return shown;
}

export function quarantinePage(element) {
  return {
    everyMs: 2000,
    async refresh({ table }) {
      const troubled = (await get("overview/tables")).filter((each) => each.quarantined + each.parked > 0 && (!table || each.name === table));
      const views = await Promise.all(troubled.slice(0, MOST_TABLES).map(({ name }) => get(path`tables/${name}/quarantine`)));
      patch(element,
        heading(table ? `Quarantine of ${table}` : "Quarantine", table && h("a.button", { href: "#/quarantine" }, "All tables")),
        views.length === 0
          ? empty("Nothing is set aside",
            h("p", "A segment whose file cannot be read waits here while the rest merges on, as does work that keeps failing. To check every file of a table:"),
            commands("bin/cuvee verify TABLE"))
          : [h("p.muted", "Put a good copy of a file in place and retry, or drop the segment and its rows."), views.map(tableCard), more(troubled, MOST_TABLES, "table")]);
    },
  };
}
