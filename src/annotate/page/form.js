// The form of a round's schema: which fields are asked, where the focus goes, and its keys.

import { element } from "./dom.js";
import { choiceControl, isSingleChoice, isYesNo, textControl } from "./fields.js";

/** @import { Answers, Field, Problem } from "./api.js" */
/** @import { Control } from "./fields.js" */
/** @typedef {Control & { box: HTMLElement, problem: HTMLElement }} Row */

export class Form {
  /** @type {Row[]} */
  #rows;
  /** @type {Row | undefined} The row that has the focus, or last had it. */
  #current;
  /** @type {string[]} The fields on which the raters differ. */
  #disputed = [];
  #last;
  #changed;

  /**
   * @param {Field[]} fields
   * @param {HTMLElement} last Takes the focus after the last answer that is needed.
   * @param {() => void} changed
   */
  constructor(fields, last, changed) {
    this.#last = last;
    this.#changed = changed;
    this.#rows = fields.map((field) => this.#makeRow(field));
    this.boxes = this.#rows.map((row) => row.box);
  }

  /**
   * Shows an item's answers. The focus goes to the first open choice and never into a text, where
   * the next shortcut would be typed.
   * @param {Answers} answers
   * @param {string[]} [disputed]
   */
  show(answers, disputed = []) {
    this.#disputed = disputed;
    for (const row of this.#rows)
      row.box.classList.toggle("disputed", disputed.includes(row.field.name));
    this.fill(answers);
    const choices = this.#asked().filter((row) => isSingleChoice(row.field));
    this.#focus(choices.find((row) => this.#isOpen(row)) ?? choices[0]);
  }

  /**
   * Replaces every answer, and focuses the first field that still needs one.
   * @param {Answers} answers
   */
  fill(answers) {
    for (const row of this.#rows) {
      row.set(answers[row.field.name] ?? "");
      row.problem.textContent = "";
    }
    this.#dim();
    this.#focus(this.#unanswered()[0]);
  }

  /** The answers to the fields that are asked. */
  answers() {
    const answered = this.#asked().filter((row) => row.get() !== "");
    return Object.fromEntries(answered.map((row) => [row.field.name, row.get()]));
  }

  /** @returns {Problem[]} */
  missing() {
    return this.#unanswered().map((row) => ({ field: row.field.name, message: "Needs an answer" }));
  }

  /** @param {Problem[]} problems */
  report(problems) {
    for (const row of this.#rows) {
      const found = problems.find((problem) => problem.field === row.field.name);
      row.problem.textContent = found ? found.message : "";
    }
    this.#focus(this.#rows.find((row) => row.problem.textContent));
  }

  /** @param {number} step */
  move(step) {
    const stops = [...this.#asked(), undefined];
    const index = stops.indexOf(document.activeElement === this.#last ? undefined : this.#current);
    this.#focus(stops[Math.min(Math.max(index + step, 0), stops.length - 1)]);
  }

  /**
   * Answers by a key, and returns whether the key meant anything here.
   * @param {string} key
   */
  press(key) {
    const saysYesOrNo = key === "y" || key === "n";
    const current = this.#current;
    // From any other field, y and n correct the nearest yes or no above it.
    const above = this.#rows.slice(0, current ? this.#rows.indexOf(current) + 1 : undefined);
    const row = saysYesOrNo
      ? above.findLast((each) => isYesNo(each.field) && !each.box.inert)
      : current;
    if (!row || !isSingleChoice(row.field)) return false;
    const { options } = row.field;
    const answer = options[saysYesOrNo ? Number(key === "n") : Number(key) - 1];
    const step = { ",": -1, ".": 1 }[key];
    if (answer) {
      this.#choose(row, answer);
    } else if (step) {
      const index = Math.max(options.indexOf(row.get()) + step, 0);
      this.#set(row, options[Math.min(index, options.length - 1)]);
    } else if (key === "Backspace" || key === "Delete") {
      this.#set(row, "");
    } else {
      return false;
    }
    return true;
  }

  /** @param {Field} field */
  #makeRow(field) {
    const control = isSingleChoice(field)
      ? choiceControl(field, (answer) => this.#choose(row, answer))
      : textControl(field, () => this.#edited(row));
    const problem = element("p", { className: "problem", role: "alert" });
    const title = element(
      "strong",
      { className: "title", onclick: () => control.input.focus() },
      field.title,
    );
    const help = element("span", { className: "help" }, field.help);
    const className = `field ${field.kind} ${isSingleChoice(field) ? "picked" : "typed"}`;
    const box = element("div", { className }, title, " ", help, ...control.parts, problem);
    box.dataset.field = field.name;
    /** @type {Row} */
    const row = { ...control, box, problem };
    box.addEventListener("focusin", () => {
      this.#current = row;
    });
    return row;
  }

  /**
   * Moves on to the next open field.
   * @param {Row} row
   * @param {string} answer
   */
  #choose(row, answer) {
    this.#set(row, answer);
    const asked = this.#asked();
    const later = asked.slice(asked.indexOf(row) + 1);
    const next = later.find((each) => this.#isOpen(each));
    this.#current = row;
    this.#focus(answer ? next : row);
  }

  /**
   * @param {Row} row
   * @param {string} answer
   */
  #set(row, answer) {
    row.set(answer);
    this.#dim();
    this.#edited(row);
  }

  /** @param {Row} row */
  #edited(row) {
    row.problem.textContent = "";
    this.#changed();
  }

  #dim() {
    const criteria = this.#rows.filter((row) => row.field.kind === "criterion");
    const included = criteria.every((row) => row.get() === "yes");
    for (const row of this.#rows) row.box.inert = row.field.when_included && !included;
  }

  /**
   * Whether the row has no answer and should get one. A note can do without; so can a field that
   * the raters all left empty.
   * @param {Row} row
   */
  #isOpen({ field, get }) {
    if (get() !== "") return false;
    if (field.required || field.kind === "criterion") return true;
    return this.#disputed.length > 0 ? this.#disputed.includes(field.name) : field.kind !== "text";
  }

  #asked() {
    return this.#rows.filter((row) => !row.box.inert);
  }

  #unanswered() {
    const isNeeded = (/** @type {Field} */ field) => field.required || field.kind === "criterion";
    return this.#asked().filter((row) => isNeeded(row.field) && row.get() === "");
  }

  /** @param {Row | undefined} row */
  #focus(row) {
    this.#current = row ?? this.#current;
    (row?.input ?? this.#last).focus({ preventScroll: true });
    if (matchMedia("(min-width: 46rem)").matches) row?.box.scrollIntoView({ block: "nearest" });
  }
}
