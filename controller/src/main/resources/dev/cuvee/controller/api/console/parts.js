// The pieces that pages are made of.

import { session } from "./api.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { linkWith } from "./links.js";

const TOAST_MS = 8000;

/** The tone is good, warn, bad, busy or quiet. */
export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const notice = (tone, ...content) => h(`div.notice.${tone}`, content);
export const empty = (title, ...content) => h("div.empty", h("h2", title), content);
export const commands = (...lines) => h("pre", { tabindex: 0 }, lines.join("\n"));
export const heading = (title, ...actions) => h("div.heading", h("h1", title), h("div.actions", actions));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

/** Each figure is [label, value, note]. */
export const figures = (...items) =>
  h("dl.figures", items.filter(Boolean).map(([label, value, note]) =>
    h("div", h("dt", label), h("dd", value, note && h("small", note)))));

/** Each column is [title, cell of a row, class]. */
export function grid(columns, rows, keyOf = () => null) {
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  return h("div.scroll", h("table",
    h("thead", h("tr", columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title)))),
    h("tbody", rows.map((row) => h("tr", { "data-key": keyOf(row) }, cells(row))))));
}

/** Each part is [amount, colour]. */
export const bar = (label, parts) =>
  h("span.bar", { role: "img", "aria-label": label, title: label },
    parts.filter(([amount]) => amount > 0).map(([amount, colour]) =>
      h("span", { style: `flex-grow: ${amount}; background: ${colour}` })));

/** Takes a page as the controller gives it. */
export function pager({ number, pages, total }, parameter = "page") {
  const step = (text, to) =>
    h("a.button", { href: linkWith({ [parameter]: Math.max(1, Math.min(pages, to)) }), "aria-disabled": String(to < 1 || to > pages) }, text);
  return pages > 1 && h("nav.pager", { "aria-label": "Pages" },
    step("Previous", number - 1), h("span", { title: `${count(total)} in all` }, `${count(number)} of ${count(pages)}`), step("Next", number + 1));
}

/** A button that runs one call at a time, and shows its failure. */
export function action(text, run, { kind = "", changes = true } = {}) {
  const refused = changes && !session.mayChange;
  async function onclick({ currentTarget: button }) {
    if (refused) return toast("warn", "This user may only read. Sign in as an admin to make changes.");
    if (button.busy) return;
    button.busy = true;
    try {
      await run();
    } catch (error) {
      toast("bad", error.message);
    } finally {
      button.busy = false;
      dispatchEvent(new Event("changed"));
    }
  }
  return h("button", { type: "button", class: kind, "aria-disabled": String(refused), onclick }, text);
}

export function toast(tone, ...content) {
  const shown = notice(tone, h("span", content), h("button.plain", { "aria-label": "Dismiss", onclick: () => shown.remove() }, "×"));
  document.getElementById("toasts").replaceChildren(shown);
  if (tone !== "bad") setTimeout(() => shown.remove(), TOAST_MS);
}

/** Opens a modal dialog. `answer` tells whether it was confirmed. Focus starts on the way out. */
export function dialog(title) {
  const body = h("div.body", h("p.muted", { role: "status" }, "Working…"));
  const footer = h("footer", h("button", { autofocus: true, onclick: () => element.close() }, "Close"));
  const element = h("dialog", { "aria-label": title }, h("h2", title), body, footer);
  const answer = new Promise((resolve) => {
    element.onclose = () => {
      element.remove();
      resolve(element.returnValue === "yes");
    };
  });
  document.body.append(element);
  element.showModal();
  return {
    answer,
    show: (...content) => body.replaceChildren(h("div.stack", content)),
    offer: (text, kind) => footer.append(action(text, () => element.close("yes"), { kind })),
  };
}

export function confirm(title, text, ...content) {
  const question = dialog(title);
  question.show(content);
  question.offer(text, "danger");
  return question.answer;
}
