import { cancel } from "../actions/tasks.js";
import { undo } from "../actions/undo.js";
import { get, path } from "../api.js";
import { h, patch } from "../dom.js";
import { count, duration, plural, time, words } from "../format.js";
import { pageIn, tableLink, taskTitle } from "../links.js";
import { action, card, figures, grid, heading, notice, pager } from "../parts.js";
import { progress, stateBadge, tablesOf, taskBadge, took } from "./tasks.js";

const COLUMNS = [
  ["No.", (subtask) => subtask.index, "number"],
  ["State", (subtask) => stateBadge(subtask.state)],
  ["Table", (subtask) => h("a", { href: tableLink(subtask.table) }, subtask.table)],
  ["Inputs", (subtask) => count(subtask.inputSegments), "number"],
  ["Attempts", (subtask) => subtask.attempts, "number"],
  ["Minion", (subtask) => subtask.minion],
  ["Took", ({ startMs, finishMs }) => startMs > 0 && duration((finishMs || Date.now()) - startMs), "number"],
  ["Latest", ({ phase, rows, info }) => (phase ? `${phase}: ${plural(rows, "row")}` : info), "wrap"],
];

export function taskPage(element, name) {
  return {
    async refresh({ page }) {
      const { task, subtasks } = await get(path`overview/tasks/${name}`, { page: pageIn(page) });
      const isOpen = task.finishedMs === null;
      patch(element,
        heading([h("span.long", taskTitle(name)), taskBadge(task), taskTitle(name) !== name && h("code.muted", name)],
          isOpen && action("Cancel…", () => cancel(name)),
          !isOpen && !task.undone && task.subtasks.COMPLETED > 0 && action("Undo…", () => undo(name))),
        task.problem && notice(isOpen ? "warn" : "bad", task.problem),
        figures(
          ["Tables", tablesOf(task)],
          ["Subtasks", progress(task)],
          ["Failed attempts", count(task.failedAttempts)],
          ["Began (UTC)", time(task.createdMs), words(task.triggeredBy.replace("_TRIGGER", "")).toLowerCase()],
          ["Took", took(task)]),
        card("Subtasks", grid(COLUMNS, subtasks.items, (subtask) => `${subtask.index}`), pager(subtasks)));
    },
  };
}
