// Takes a task back once the user has seen all that would change, and lets its times merge again.

import { path, send } from "../api.js";
import { h } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { taskAnchor } from "../links.js";
import { dialog, grid, notice, toast } from "../parts.js";

const MOST_NAMES = 10;

/** A refusal is a report too. */
async function dryRun(task, options) {
  try {
    return await send("POST", path`tasks/task/${task}/undo`, { query: { ...options, dryRun: true } });
  } catch (error) {
    if (error.body?.outcome) return error.body;
    throw error;
  }
}

const size = (of) => `${plural(of.segments, "segment")}, ${plural(of.rows, "row")}, ${bytes(of.bytes)}`;
const names = (items) => h("ul", items.slice(0, MOST_NAMES).map((item) => h("li", item)));

const describe = ({ task, tables, laterTasks, kept, keptCount }) => [
  h("p", "This takes back ", taskAnchor(task), " in one step."),
  laterTasks.length > 0 && notice("warn", h("div",
    `Its outputs went into ${plural(laterTasks.length, "later task")}, which must be undone with it:`,
    names(laterTasks.map((later) => taskAnchor(later))))),
  keptCount > 0 && notice("warn", h("div",
    `${count(keptCount)} of its subtasks cannot be undone, and will stay:`,
    names(kept.map(({ table, reason }) => `${table}: ${reason}`)))),
  grid([["Table", (change) => change.table], ["Removed", (change) => size(change.removed)], ["Restored", (change) => size(change.restored)]], tables),
  h("p.muted", "These times are then held: they are not merged again until you resume them, or change the table's config."),
];

export async function undo(task) {
  const shown = dialog("Undo this task?");
  let options;
  // The widest undo tells which of the two permissions are needed, and only those are then given.
  dryRun(task, { cascade: true, partial: true }).then(
    (report) => {
      if (report.outcome !== "DRY_RUN") return shown.show(notice("warn", report.message));
      options = { cascade: report.laterTasks.length > 0, partial: report.keptCount > 0 };
      shown.show(describe(report));
      shown.offer(`Undo ${plural(1 + report.laterTasks.length, "task")}${options.partial ? " in part" : ""}`, "danger");
    },
    (error) => shown.show(notice("bad", error.message)));
  if (!(await shown.answer)) return;
  await send("POST", path`tasks/task/${task}/undo`, { query: options });
  toast("good", taskAnchor(task), " was undone.");
}

export async function resume(table) {
  await send("DELETE", path`tables/${table}/holds`);
  toast("good", "Those times may be merged again.");
}
