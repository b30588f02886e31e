// Beginning and cancelling tasks.

import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { taskLink } from "../links.js";
import { confirm, toast } from "../parts.js";

export async function schedule(table, attached) {
  const type = attached ? "IcebergTask" : "MergeRollupTask";
  const reply = await send("POST", "tasks/schedule", { query: { taskType: type, tableName: table } });
  const problems = [reply.generationErrors, reply.schedulingErrors].filter(Boolean).join(" ");
  if (reply[type]) {
    toast(problems ? "warn" : "good", "Began ", h("a", { href: taskLink(reply[type]) }, "a merge"), ". ", problems);
  } else {
    const [{ passedOver }] = await get(path`tasks/generator/${table}/${type}/debug`);
    toast("quiet", "Nothing is due. ", passedOver[0]);
  }
}

export async function cancel(task) {
  const sure = await confirm("Cancel this task?", "Cancel the task",
    h("p", "The open subtasks of ", h("code", task), " stop. What it has committed stays, and can be undone."));
  if (sure) toast("good", (await send("POST", path`tasks/task/${task}/cancel`)).status);
}
