// Shows an item: its opening post and comments, with long logs folded and images held back.

import { element, mouseButton } from "./dom.js";

/** @import { Item, Post } from "./api.js" */

// A log usually ends with what went wrong, so both of its ends stay in view.
const HEAD_LINES = 6;
const TAIL_LINES = 6;
const FOLD_CODE_OVER = 18;
const FOLD_PROSE_OVER = 30;
/** More characters than this between single backticks are a pasted log. */
const INLINE_CODE_UP_TO = 600;
/** Up to 200 characters of a line: a very long one counts as several. */
const LINE = /[^\n]{1,200}\n?|\n/gu;

/** @type {WeakMap<Item, HTMLElement[]>} */
const built = new WeakMap();

/**
 * The item's elements, which are built once.
 * @param {Item} item
 */
export function threadOf(item) {
  const elements = built.get(item) ?? renderThread(item);
  built.set(item, elements);
  return elements;
}

/** @param {Item} item */
function renderThread(item) {
  const link = item.url
    ? element("a", { href: item.url, target: "_blank", rel: "noopener noreferrer" }, item.id)
    : item.id;
  const count = item.comments.length;
  const heading = element(
    "h2",
    { className: "comments" },
    count === 1 ? "1 comment" : `${count} comments`,
  );
  return [
    element("p", { className: "source" }, link, item.post.date ? ` · ${item.post.date}` : ""),
    element("h1", {}, item.title),
    renderText(item.post),
    ...(count > 0 ? [heading] : []),
    ...item.comments.map((comment) => renderComment(comment, item.post.author)),
  ];
}

/** @param {HTMLElement} thread */
export function unfoldAll(thread) {
  for (const button of thread.querySelectorAll("button.fold"))
    button.dispatchEvent(new Event("click"));
}

/** @param {HTMLElement} thread */
export function loadAllImages(thread) {
  for (const link of thread.querySelectorAll("a")) {
    if (isLoadable(link)) loadImage(link);
  }
}

/**
 * @param {Post} comment
 * @param {string | null} reporter
 */
function renderComment(comment, reporter) {
  const byReporter = comment.author !== null && comment.author === reporter;
  const author = element("strong", {}, byReporter ? "The author" : (comment.author ?? "Someone"));
  const byline = element("p", { className: "byline" }, author, ` ${comment.date ?? ""}`);
  const className = byReporter ? "comment by-reporter" : "comment";
  return element("section", { className }, byline, renderText(comment));
}

/** @param {Post} post */
function renderText(post) {
  // The server has sanitised this HTML, and the page's policy lets no inline script run.
  const text = element("div", { className: "text", innerHTML: post.html });
  if (!post.html.trim()) text.append(element("p", { className: "muted" }, "No text."));
  for (const link of text.querySelectorAll("a")) {
    if (link.classList.contains("image")) describeImage(link);
  }
  for (const code of text.querySelectorAll(":not(pre) > code")) {
    const log = code.textContent ?? "";
    if (log.length > INLINE_CODE_UP_TO) code.replaceWith(element("pre", {}, log));
  }
  for (const block of text.querySelectorAll("pre")) {
    const lines = block.textContent?.trimEnd().match(LINE) ?? [];
    if (lines.length > FOLD_CODE_OVER)
      fold(
        block,
        lines.map((line) => [line]),
      );
  }
  for (const block of text.querySelectorAll("p, details")) {
    const lines = brokenLines(block);
    if (lines.length > FOLD_PROSE_OVER) fold(block, lines);
  }
  return text;
}

/** @param {Element} block */
function brokenLines(block) {
  /** @type {Node[][]} */
  const lines = [[]];
  for (const node of block.childNodes) {
    lines[lines.length - 1].push(node);
    if (node.nodeName === "BR") lines.push([]);
  }
  return lines;
}

/**
 * @param {Element} block
 * @param {(Node | string)[][]} lines
 */
function fold(block, lines) {
  const hidden = lines.slice(HEAD_LINES, -TAIL_LINES);
  const middle = element("span", { className: "folded" });
  for (const line of hidden) middle.append(...line);
  // The browser's own search still finds the folded lines, and opens them.
  middle.setAttribute("hidden", "until-found");
  const unfold = () => {
    middle.hidden = false;
    button.remove();
  };
  const button = mouseButton(
    "fold",
    unfold,
    `Show ${hidden.length.toLocaleString("en")} more lines`,
  );
  middle.addEventListener("beforematch", unfold);
  const [head, tail] = [lines.slice(0, HEAD_LINES), lines.slice(-TAIL_LINES)];
  block.replaceChildren(...head.flat(), button, middle, ...tail.flat());
}

/** @param {HTMLAnchorElement} link */
function describeImage(link) {
  link.title = link.textContent ?? "";
  link.textContent = link.href ? `Image from ${link.hostname}` : "Image";
  if (!isLoadable(link)) return;
  link.textContent = `Load image from ${link.hostname}`;
  link.onclick = (event) => {
    event.preventDefault();
    loadImage(link);
  };
}

/** @param {HTMLAnchorElement} link */
function isLoadable(link) {
  return link.classList.contains("image") && link.protocol === "https:";
}

/** @param {HTMLAnchorElement} link */
function loadImage(link) {
  const image = element("img", { referrerPolicy: "no-referrer", alt: link.title, src: link.href });
  image.onerror = () => {
    link.textContent = `The image did not load; open it at ${link.hostname}`;
    link.onclick = null;
    image.replaceWith(link);
  };
  link.replaceWith(image);
}
