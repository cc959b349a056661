// Walks one person through their queue.

import { loadItem, loadSession, saveLabel } from "./api.js";
import { byId, element } from "./dom.js";
import { Form } from "./form.js";
import { renderSides, SIDE_KEYS } from "./sides.js";
import { loadAllImages, threadOf, unfoldAll } from "./thread.js";

/** @import { Answers, Field, Item, Side } from "./api.js" */

/** @type {Field} */
const WHY = {
  name: "why",
  kind: "text",
  title: "Why",
  help: "Kept with the decision and your name.",
  options: [],
  when_included: false,
  required: true,
};

/** The items ahead are fetched and built once the one in view has been painted. */
const PREPARE_AFTER_MS = 50;

const root = document.documentElement;
const [reader, thread, codebook] = ["reader", "thread", "codebook"].map(byId);
Object.assign(root.dataset, JSON.parse(localStorage.getItem("view") ?? "{}"));

const session = await loadSession().catch((error) => {
  fail("Cannot start", error);
  throw error;
});
const { queue } = session;
const form = new Form(
  [...session.fields, ...(session.adjudicating ? [WHY] : [])],
  byId("save"),
  edited,
);

/** @type {Map<string, Answers>} Answers that were given and not saved. */
const drafts = new Map();
/** @type {Item | undefined} Absent on the closing page. */
let item;
/** In the queue; the closing page comes after its last item. */
let position = 0;
let lastSaved = -1;
/** While set, keys do nothing, so that none can answer an item that is not yet in view. */
let busy = false;

/** @type {Partial<Record<string, () => void>>} */
const COMMANDS = {
  Enter: () => attempt("Not saved", save),
  ArrowLeft: () => go(position - 1),
  ArrowRight: () => go(position + 1),
  u: () => go(lastSaved),
  ArrowUp: () => form.move(-1),
  ArrowDown: () => form.move(1),
  j: () => reader.scrollBy(0, 120),
  k: () => reader.scrollBy(0, -120),
  J: () => codebook.scrollBy(0, 120),
  K: () => codebook.scrollBy(0, -120),
  PageDown: () => reader.scrollBy(0, 0.85 * reader.clientHeight),
  PageUp: () => reader.scrollBy(0, -0.85 * reader.clientHeight),
  e: () => unfoldAll(thread),
  i: () => loadAllImages(thread),
  o: () => item?.url && window.open(item.url, "_blank", "noopener,noreferrer"),
  g: listItems,
  c: () => setView("codebook", codebook.checkVisibility() ? "hidden" : "shown"),
  t: () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    setView("theme", (root.dataset.theme ?? system) === "dark" ? "light" : "dark");
  },
  "?": () => dialog("keys").showModal(),
};

byId("round").textContent = session.round;
byId("rater").textContent =
  `${session.adjudicating ? "adjudicating" : "labelling"} as ${session.rater}`;
byId("fictional").hidden = !session.fictional;
byId("form").append(...form.boxes);
codebook.innerHTML = session.codebook;
byId("form").addEventListener("focusin", followInCodebook);
for (const button of document.querySelectorAll("button")) {
  const { key } = button.dataset;
  if (!key) continue;
  button.onmousedown = (event) => event.preventDefault();
  button.onclick = COMMANDS[key] ?? null;
}
document.addEventListener("keydown", press);
window.addEventListener("beforeunload", (event) => {
  if (drafts.size > 0) event.preventDefault();
});
go(nextOpen(0));

/** @param {KeyboardEvent} event */
function press(event) {
  const hasModifier = event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "Enter");
  if (hasModifier || event.isComposing || event.defaultPrevented) return;
  if (document.querySelector("dialog[open]")) return pressInDialog(event);
  const target = /** @type {HTMLElement} */ (event.target);
  const { key } = event;
  if (target.matches("input, textarea") && !busy) {
    const isMultiline = target instanceof HTMLTextAreaElement && target.value.includes("\n");
    const passed = ["PageUp", "PageDown", ...(isMultiline ? [] : ["ArrowUp", "ArrowDown"])];
    if (key === "Escape") byId("save").focus();
    if (!(passed.includes(key) || (key === "Enter" && !event.shiftKey))) return;
  } else if (key === "Enter" && target.matches("a, summary, button:not(#save)")) {
    return;
  }
  const command = COMMANDS[key === " " ? (event.shiftKey ? "PageUp" : "PageDown") : key];
  const side = key.length === 1 ? item?.sides?.[SIDE_KEYS.indexOf(key)] : undefined;
  // A key that is held down must not label one item after another.
  const isIgnored = busy || (event.repeat && (key === "Enter" || /^[yn\d]$/i.test(key)));
  if (isIgnored) {
    if (command || key.length === 1) event.preventDefault();
    return;
  }
  if (command) command();
  else if (side) take(side);
  else if (!(item && form.press(key.length === 1 ? key.toLowerCase() : key))) return;
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
function pressInDialog(event) {
  const line = document.activeElement?.closest("li");
  const next = { ArrowUp: line?.previousElementSibling, ArrowDown: line?.nextElementSibling };
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  event.preventDefault();
  next[event.key]?.querySelector("button")?.focus();
}

/**
 * @param {string} failure
 * @param {() => Promise<void>} work
 */
async function attempt(failure, work) {
  if (busy) return;
  busy = true;
  byId("failure").hidden = true;
  await work().catch((error) => fail(failure, error));
  busy = false;
}

/**
 * @param {string} failure
 * @param {Error} error
 */
function fail(failure, error) {
  Object.assign(byId("failure"), { hidden: false, textContent: `${failure}: ${error.message}.` });
}

/** @param {number} target */
function go(target) {
  if (target >= 0 && target <= queue.length) attempt("Cannot show the item", () => show(target));
}

async function save() {
  if (!item) return show(nextOpen(0));
  const missing = form.missing();
  const problems = missing.length > 0 ? missing : await saveLabel(item.id, form.answers());
  if (problems.length > 0) return form.report(problems);
  drafts.delete(item.id);
  queue[position].done = true;
  lastSaved = position;
  byId("status").textContent = `Saved ${item.id}`;
  await show(nextOpen(position + 1)).catch((error) =>
    fail("Saved, but the next item did not load", error),
  );
}

/**
 * The first item that is not done, from `start` on and then from the top; else the closing page.
 * @param {number} start
 */
function nextOpen(start) {
  const later = queue.findIndex((entry, index) => index >= start && !entry.done);
  const found = later >= 0 ? later : queue.findIndex((entry) => !entry.done);
  return found >= 0 ? found : queue.length;
}

/** @param {number} target */
async function show(target) {
  item = target < queue.length ? await loadItem(queue[target].id) : undefined;
  position = target;
  document.body.classList.toggle("closing", !item);
  thread.replaceChildren(...(item ? itemView(item) : closingView()));
  thread.dataset.item = item?.id ?? "";
  reader.scrollTop = 0;
  window.scrollTo(0, 0);
  if (item) form.show(drafts.get(item.id) ?? item.answers, item.disputed);
  else reader.focus();
  showProgress();
  for (const ahead of [queue[nextOpen(position + 1)], queue[position + 1]]) {
    // A failure here is met again, and shown, when the item is asked for.
    if (ahead) setTimeout(() => loadItem(ahead.id).then(threadOf, () => {}), PREPARE_AFTER_MS);
  }
}

/** @param {Item} shown */
function itemView(shown) {
  const { sides, disputed = [] } = shown;
  const query =
    session.query &&
    element("p", { className: "query" }, "A hit of ", element("code", {}, session.query));
  const table = sides && renderSides(session.fields, sides, disputed, take);
  return [query || "", table ?? "", ...threadOf(shown)];
}

function closingView() {
  const open = queue.filter((entry) => !entry.done).length;
  const command = (/** @type {string} */ verb) => element("code", {}, `stargazer ${verb}`);
  const next = session.query
    ? [command("pretest"), " gives the decision."]
    : session.adjudicating
      ? [command("run"), " brings the study up to date."]
      : ["Once the others have finished, run ", command(`agree ${session.round}`), "."];
  const lines =
    open > 0
      ? [["Press Enter to go back to what you skipped."]]
      : [["Everything is saved. Stop the server with Ctrl-C and commit the rounds folder."], next];
  const heading = element("h1", {}, open > 0 ? `${open} still open` : "All done");
  const back = element(
    "button",
    { type: "button", onclick: () => go(open > 0 ? nextOpen(0) : position - 1) },
    open > 0 ? "Go to the first" : "Look back",
  );
  return [heading, ...lines.map((line) => element("p", {}, ...line)), back];
}

function showProgress() {
  const done = queue.filter((entry) => entry.done).length;
  const verb = session.adjudicating ? "decided" : "labelled";
  Object.assign(byId("progress"), { max: queue.length, value: done });
  byId("count").textContent = `${done} of ${queue.length} ${verb}`;
  document.title = `${done}/${queue.length} · ${session.round} · Stargazer`;
  if (!item) return;
  byId("place").textContent = `Item ${position + 1} of ${queue.length}`;
  const state = drafts.has(item.id) ? "unsaved" : queue[position].done ? "saved" : "";
  const by = state === "saved" && item.decided_by;
  Object.assign(byId("state"), {
    className: `badge ${state}`,
    textContent: by ? `decided by ${by}` : state,
  });
}

/**
 * Brings the rule of the focused field into view: where the codebook first writes its name as
 * code, or has it as a heading. The first field's rules are at the top.
 * @param {FocusEvent} event
 */
function followInCodebook(event) {
  const box = form.boxes.find((each) => each.contains(/** @type {Node} */ (event.target)));
  const name = box?.dataset.field?.toLowerCase();
  const mentions = [...codebook.querySelectorAll("code, h2, h3")];
  const rule = mentions.find((each) => each.textContent?.toLowerCase() === name);
  const offset = rule && rule.getBoundingClientRect().top - codebook.getBoundingClientRect().top;
  if (box === form.boxes[0]) codebook.scrollTop = 0;
  else if (offset && (offset < 0 || offset > codebook.clientHeight * 0.6))
    codebook.scrollBy(0, offset - 48);
}

function edited() {
  if (item) drafts.set(item.id, form.answers());
  showProgress();
}

/** @param {Side} side */
function take(side) {
  const notes = session.fields.filter((field) => field.kind === "text").map((field) => field.name);
  const taken = Object.entries(side.answers).filter(([name]) => !notes.includes(name));
  const own = Object.entries(form.answers()).filter(([name]) =>
    [...notes, WHY.name].includes(name),
  );
  form.fill(Object.fromEntries([...taken, ...own]));
  edited();
}

function listItems() {
  const buttons = queue.map((entry, index) => {
    const onclick = () => {
      dialog("items").close();
      go(index);
    };
    const state = drafts.has(entry.id) ? "unsaved" : entry.done ? "saved" : "";
    const badge = element("span", { className: `badge ${state}` }, state);
    return element("button", { type: "button", onclick }, element("span", {}, entry.title), badge);
  });
  byId("item-list").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  dialog("items").showModal();
  buttons[position]?.focus();
}

/** @param {string} id */
function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * @param {string} name
 * @param {string} value
 */
function setView(name, value) {
  root.dataset[name] = value;
  localStorage.setItem("view", JSON.stringify({ ...root.dataset }));
}
