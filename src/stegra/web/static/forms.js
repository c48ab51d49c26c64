// Draw the forms.

import { byId, element, fill, set } from "./dom.js";
import { remove } from "./inputs.js";
import { isAlbum, isFitted, mayBeRobust, mostSpares } from "./state.js";
import { counted, inUnits } from "./words.js";

const LONGEST_SEEN = 24; // characters that surely fit in a field; a longer passphrase is also written out below it

export function drawForms(state, facts, gauge) {
  const { form } = state;
  drawOptions(form, facts, gauge);
  drawFields(state);
  drawLists(form, facts);
  drawGauge(gauge);
  drawReview(form, facts.review);
  for (const place of document.querySelectorAll("[data-notice]")) {
    set(place, { textContent: state.notice?.about === place.dataset.notice ? state.notice.text : "" });
  }
}

/** `data-when="kind=text"` shows an element while the form's `kind` is "text". */
function drawOptions(form, facts, gauge) {
  for (const part of document.querySelectorAll("[data-when]")) {
    const [name, value] = part.dataset.when.split("=");
    set(part, { hidden: String(form[name]) !== value });
  }
  const hasWeakCover = facts.covers.some((cover) => cover.value?.weight.weakness) && !form.robust && !isFitted(form);
  set(byId("anyway-option"), { hidden: !(form.anyway || gauge.helpsAnyway || hasWeakCover) });
  set(byId("robust-option"), { hidden: !mayBeRobust(form) });
  set(byId("spare-option"), { hidden: !isAlbum(form) });
  const invitation = form.covers.length ? "Add another photo" : "Drop a photo here, or choose one";
  set(byId("invitation"), { textContent: invitation });
  set(byId("copy-passphrase"), { disabled: !form.passphrase });
  set(document.querySelector("[name=removeLocation]"), { disabled: form.stripMetadata });
  const spares = (most) => Array.from({ length: most + 1 }, (_, count) => count);
  fill(document.querySelector("[name=spare]"), mostSpares(form), (most) =>
    spares(most).map((count) => new Option(count ? `Any ${counted(count, "photo")}` : "None", count)),
  );
}

function drawFields({ form, showsPassphrase }) {
  for (const field of document.body.querySelectorAll("[name]")) {
    const value = form[field.name];
    if (field.type === "radio") set(field, { checked: field.value === value });
    else set(field, field.type === "checkbox" ? { checked: value } : { value: String(value) });
  }
  for (const field of document.querySelectorAll(".passphrase"))
    set(field, { type: showsPassphrase ? "text" : "password" });
  for (const box of document.querySelectorAll(".shows")) set(box, { checked: showsPassphrase });
  const isLong = form.passphrase.length > LONGEST_SEEN;
  set(byId("written"), { textContent: showsPassphrase && isLong ? form.passphrase : "" });
}

const rows = new WeakMap(); // a chosen file -> its elements, which last so that they keep the focus

function drawLists(form, facts) {
  for (const place of document.querySelectorAll("[data-list]")) {
    const { list } = place.dataset;
    fill(place, form[list], (files) => files.length && listOf(list, files));
  }
  const remarks = [...(facts.room?.value?.[form.anyway ? "anyway" : "safe"].remarks ?? [])]; // of those that were weighed
  form.covers.forEach((cover, at) => drawRow(cover, facts.covers[at], facts.covers[at].value && remarks.shift()));
  form.pictures.forEach((picture) => drawRow(picture, facts.picture));
}

function listOf(list, files) {
  const ariaLabel = `Remove all ${document.querySelector(`[data-drop=${list}] input`).ariaLabel.toLowerCase()}`;
  const removeAll = { type: "button", className: "link", ariaLabel, onclick: () => remove(list, files) };
  return [
    element(
      "ul",
      { className: files.length > 1 ? "chosen" : "chosen alone" },
      files.map((file) => rowOf(list, file)),
    ),
    files.length > 1 && element("button", removeAll, "Remove all"),
  ];
}

function rowOf(list, file) {
  const image = element("img", { alt: `Preview of ${file.name}`, hidden: true });
  const remark = element("p", { ariaLive: "polite" });
  const button = { type: "button", className: "link", ariaLabel: `Remove ${file.name}` };
  rows.set(file, { image, remark });
  return element(
    "li",
    {},
    image,
    element("span", {}, element("bdi", {}, file.name), " ", element("small", {}, inUnits(file.size))),
    element("button", { ...button, onclick: () => remove(list, [file]) }, "Remove"),
    remark,
  );
}

function drawRow(file, { value, failure }, words = "") {
  const { image, remark } = rows.get(file);
  if (value) set(image, { src: value.preview, hidden: false });
  if (failure) words = `${failure.message} ${failure.advice}`.trim();
  set(remark, { textContent: value || failure ? words : "Reading it…", className: words ? "caution" : "" });
}

function drawGauge({ words, share, isPending, isOver }) {
  set(byId("gauge"), { ariaBusy: String(Boolean(isPending)) });
  set(byId("fit"), { textContent: words, className: isOver ? "caution" : "" });
  if (!isPending) set(byId("meter"), { value: Math.min(share, 1), className: isOver ? "over" : "" });
}

function drawReview(form, review) {
  const warnings = review?.failure
    ? [review.failure.message, review.failure.advice]
    : [...(review?.value?.warnings ?? [])];
  if (form.lock === "passphrase" && !form.passphrase.startsWith(form.again))
    warnings.push("The two passphrases differ.");
  const count = review?.value?.recipients;
  const words = warnings.join(" ") || (count ? `For ${counted(count, "recipient")}.` : "");
  set(byId("review"), { textContent: words, className: warnings.length ? "caution" : "" });
}
