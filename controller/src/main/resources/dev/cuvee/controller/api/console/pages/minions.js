import { get } from "../api.js";
import { h, patch } from "../dom.js";
import { count, sum } from "../format.js";
import { taskLink } from "../links.js";
import { card, commands, empty, figures, grid, heading } from "../parts.js";

const MOST_IDLE_DRAWN = 64;

function slots({ slots: all, running }) {
  const idle = Math.max(0, Math.min(MOST_IDLE_DRAWN, all - running.length));
  return h("span.slots",
    running.map(({ task, index, table }) => {
      const label = `${table}: subtask ${index} of ${task}`;
      return h("a.slot", { href: taskLink(task), title: label, "aria-label": label });
    }),
    Array.from({ length: idle }, () => h("span.slot")),
    `${count(running.length)} of ${count(all)} busy`);
}

const COLUMNS = [
  ["Minion", (minion) => h("span.name", minion.name)],
  ["Slots", slots],
  ["Tags", (minion) => minion.tags.join(", "), "wrap"],
  ["Runs", (minion) => minion.taskTypes.toSorted().join(", "), "wrap"],
];

export function minionsPage(element) {
  return {
    async refresh() {
      const minions = await get("overview/minions");
      patch(element,
        heading("Minions"),
        minions.length === 0
          ? empty("No minion is connected", h("p", "Nothing is merged until one is. Start one, with the address of this cluster's ZooKeeper:"), commands("bin/cuvee minion --zk HOST:2181"))
          : [
            figures(["Minions", count(minions.length)], ["Slots", count(sum(minions, "slots"))], ["Busy", count(minions.flatMap(({ running }) => running).length)]),
            card(null, grid(COLUMNS, minions, (minion) => minion.name)),
          ]);
    },
  };
}
