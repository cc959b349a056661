// The controls of the form: one for each field, holding its answer as text.

import { element, kbd, mouseButton } from "./dom.js";

/** @import { Field } from "./api.js" */

/**
 * @typedef {object} Control
 * @property {Field} field
 * @property {HTMLElement} input What takes the focus.
 * @property {HTMLElement[]} parts
 * @property {() => string} get
 * @property {(answer: string) => void} set
 */

/** @param {Field} field */
export function isYesNo(field) {
  return field.kind === "criterion" || field.kind === "flag";
}

/** @param {Field} field */
export function isSingleChoice(field) {
  return isYesNo(field) || field.kind === "choice";
}

/**
 * @param {Field} field
 * @param {(answer: string) => void} choose
 * @returns {Control}
 */
export function choiceControl(field, choose) {
  let answer = "";
  const buttons = field.options.map((option, index) => {
    const key = isYesNo(field) ? option[0] : String(index + 1);
    const pick = () => choose(option === answer && !isYesNo(field) ? "" : option);
    const button = mouseButton("option", pick, key.length === 1 ? kbd(key) : "", option);
    return Object.assign(button, { role: "radio", value: option });
  });
  const properties = { className: "options", role: "radiogroup", tabIndex: 0 };
  const input = element("div", { ...properties, ariaLabel: field.title }, ...buttons);
  const set = (/** @type {string} */ given) => {
    answer = given;
    for (const button of buttons) button.ariaChecked = String(button.value === answer);
  };
  return { field, input, parts: [input], get: () => answer, set };
}

/**
 * @param {Field} field
 * @param {() => void} changed
 * @returns {Control}
 */
export function textControl(field, changed) {
  const properties = { ariaLabel: field.title, placeholder: placeholder(field), oninput: changed };
  const input =
    field.kind === "text"
      ? element("textarea", { ...properties, rows: 1 })
      : element("input", { ...properties, autocomplete: "off", spellcheck: false });
  const hasOptions = input instanceof HTMLInputElement && field.options.length > 0;
  const set = (/** @type {string} */ answer) => {
    input.value = answer;
  };
  const parts = hasOptions ? [input, suggestions(field, input)] : [input];
  return { field, input, parts, get: () => input.value.trim(), set };
}

/** @param {Field} field */
function placeholder({ kind, options }) {
  if (kind === "text") return "";
  return kind === "metrics" ? `${options[0]}=2.5; …` : "separate several with ;";
}

/**
 * The options that fit the member being typed. Where only they are allowed, Tab completes too.
 * @param {Field} field
 * @param {HTMLInputElement} input
 */
function suggestions(field, input) {
  const list = element("div", { className: "suggestions" });
  const typed = () => input.value.split(/[;,|]/).at(-1)?.trimStart() ?? "";
  const fitting = () => {
    const start = typed().toLowerCase();
    return field.options.filter((option) => option.toLowerCase().startsWith(start));
  };
  const complete = (/** @type {string} */ option) => {
    const before = input.value.slice(0, input.value.length - typed().length);
    input.value = before + option + (field.kind === "metrics" ? "=" : "; ");
    input.dispatchEvent(new Event("input"));
  };
  const refresh = () => {
    const button = (/** @type {string} */ option, /** @type {number} */ index) =>
      mouseButton("option", () => complete(option), option, index === 0 && typed() ? kbd("→") : "");
    list.replaceChildren(...fitting().map(button));
  };
  input.addEventListener("input", refresh);
  input.addEventListener("focus", refresh);
  input.addEventListener("keydown", (event) => {
    const [first] = fitting();
    if (!first || !typed() || input.selectionStart !== input.value.length) return;
    const byTab = event.key === "Tab" && !event.shiftKey && field.kind !== "tags";
    if (event.key === "ArrowRight" || (byTab && (field.kind === "metrics" || first !== typed()))) {
      event.preventDefault();
      complete(first);
    }
  });
  return list;
}
