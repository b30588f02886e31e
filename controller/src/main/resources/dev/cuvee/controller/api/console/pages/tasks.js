import { get } from "../api.js";
import { h, patch } from "../dom.js";
import { count, duration, time, words } from "../format.js";
import { pageIn, tableLink, taskAnchor } from "../links.js";
import { badge, bar, card, commands, empty, grid, heading, pager } from "../parts.js";

const TONES = {
  COMPLETED: "good", IN_PROGRESS: "busy", RUNNING: "busy", STAGED: "busy",
  FAILED: "bad", TASK_ERROR: "bad", TIMED_OUT: "bad", STOPPED: "warn", ABORTED: "warn", TASK_ABORTED: "warn",
};

/** Takes the state of a task or of a subtask. */
export const stateBadge = (state) => badge(TONES[state] ?? "quiet", words(state.replace("TASK_", "")));
export const taskBadge = (task) => (task.undone ? badge("warn", "Undone") : stateBadge(task.state));
export const took = (task) => duration((task.finishedMs ?? Date.now()) - task.createdMs);

export const tablesOf = ({ tables, tableCount }) => [
  tables.map((table, position) => [position > 0 && ", ", h("a", { href: tableLink(table) }, table)]),
  tableCount > tables.length && ` and ${count(tableCount - tables.length)} more`,
];

/** Dropped subtasks were planned anew, so they count for nothing. */
export function progress({ subtasks }) {
  const states = Object.entries(subtasks).filter(([state]) => state !== "DROPPED");
  const inTone = (tone) => states.reduce((total, [state, number]) => total + ((TONES[state] ?? "line") === tone ? number : 0), 0);
  const all = states.reduce((total, [, number]) => total + number, 0);
  const label = states.map(([state, number]) => `${count(number)} ${words(state).toLowerCase()}`).join(", ");
  return h("span.progress",
    bar(label, ["good", "bad", "warn", "busy", "line"].map((tone) => [inTone(tone), `var(--${tone})`])),
    `${count(inTone("good"))} of ${count(all)}`);
}

export const taskGrid = (tasks) => grid([
  ["Task", (task) => [taskAnchor(task.name), task.problem && h("div.problem", task.problem)]],
  ["State", taskBadge],
  ["Tables", tablesOf],
  ["Subtasks", progress],
  ["Failed attempts", (task) => count(task.failedAttempts), "number"],
  ["Began (UTC)", (task) => time(task.createdMs), "number"],
  ["Took", took, "number"],
], tasks, (task) => task.name);

export function tasksPage(element) {
  return {
    async refresh({ table, page }) {
      const tasks = await get("overview/tasks", { table, page: pageIn(page) });
      patch(element,
        heading(table ? `Tasks of ${table}` : "Tasks", table && h("a.button", { href: "#/tasks" }, "All tasks")),
        tasks.total === 0
          ? empty("No tasks", h("p", "Open a table and press Merge now, or type:"), commands("bin/cuvee schedule --wait"))
          : card(null, taskGrid(tasks.items), pager(tasks)));
    },
  };
}
