// Building and changing elements. Whatever comes from a user or a file goes in as text, and never as markup.

import { inUnits } from "./words.js";

export const byId = (id) => document.getElementById(id);

/** Children may be in lists, and those that are false, null or empty are skipped. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

/** Only what differs is written, so that the caret stays where it is and a screen reader repeats nothing. */
export function set(target, properties) {
  for (const [name, value] of Object.entries(properties)) if (target[name] !== value) target[name] = value;
}

const drawnFrom = new WeakMap();

/** Give `parent` the children that `make` builds, unless it was last filled from this very `source`. */
export function fill(parent, source, make) {
  if (drawnFrom.has(parent) && drawnFrom.get(parent) === source) return false;
  drawnFrom.set(parent, source);
  for (const link of parent.querySelectorAll("a[download]")) URL.revokeObjectURL(link.href);
  parent.replaceChildren(...(source ? [make(source)].flat(Infinity).filter(Boolean) : []));
  return true;
}

export const paragraph = (text, className = "") => text && element("p", { className }, text);

export function downloadLink({ name, size, data }, className, label = `Download ${name}`) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  return element(
    "a",
    { href, download: name, className },
    `${label} `,
    element("span", { className: "size" }, `(${inUnits(size)})`),
  );
}

export function copyButton(text, label = "Copy") {
  const outcome = element("span", { role: "status", className: "quiet" });
  const onclick = async () => {
    outcome.textContent = await copied(text);
  };
  return [element("button", { type: "button", className: "plain", onclick }, label), outcome];
}

/** Gives what to tell the user. */
export function copied(text) {
  return navigator.clipboard.writeText(text).then(
    () => "Copied.",
    () => "The browser would not copy it. Select it, and copy it yourself.",
  );
}
