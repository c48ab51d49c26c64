// Draw the run: its progress, its failure or its result. And the key pair.

import { byId, copyButton, downloadLink, element, fill, paragraph, set } from "./dom.js";
import { runAgain } from "./inputs.js";
import { isBusy } from "./runs.js";
import { secretFiles } from "./state.js";
import { counted, inUnits } from "./words.js";

const DOING = { hide: "Hiding…", reveal: "Revealing…", inspect: "Inspecting…" };
const ORIGINAL = "Whoever has the original photo can see the difference.";
const MOST_NAMED = 20;

export function drawResults({ form, run, keyPair }, gauge) {
  const busy = isBusy(run);
  const wasHidden = byId("busy").hidden;
  set(byId("busy"), { hidden: !busy });
  for (const id of ["doing", "announced"]) set(byId(id), { textContent: busy ? DOING[form.task] : "" });
  set(byId("seconds"), { textContent: busy ? `${Math.floor((Date.now() - run.started) / 1000)} s` : "" });
  if (busy && wasHidden) byId("busy").scrollIntoView({ block: "nearest" });
  for (const button of document.querySelectorAll("[type=submit]")) set(button, { ariaDisabled: String(busy) });

  drawFailure(run?.failure, gauge);
  const describe = { hide: hidden, reveal: revealed, inspect: inspected }[form.task];
  present(byId("result"), run?.result, (result) => describe(result, form));
  if (run?.views) {
    fill(byId("views"), run.views, (views) => figures(views, run.result, form));
    set(byId("figures"), { textContent: likeness(run.views, run.result) });
  }
  present(byId("key-pair"), keyPair, keys);
  set(byId("keygen"), { textContent: keyPair ? "Make another, and forget this one" : "Make a key pair" });
}

function present(place, source, make) {
  set(place, { hidden: !source });
  if (!fill(place, source, make) || !source) return;
  place.focus({ preventScroll: true });
  place.scrollIntoView({ block: "nearest" });
}

function drawFailure(failure, gauge) {
  const consent = failure?.consent === "anyway" && !gauge.helpsAnyway ? null : failure?.consent;
  set(byId("failure"), { hidden: !failure });
  fill(byId("consent"), consent, offer);
  const isNew = fill(byId("problem"), failure, ({ message, advice }) => [paragraph(message), paragraph(advice)]);
  if (isNew && failure) byId("failure").scrollIntoView({ block: "nearest" });
}

function offer(consent) {
  const [label, cost] = {
    anyway: ["Hide anyway", "The secret stays encrypted, but it is easier to tell that there is one."],
    replace: ["Replace the old message", "The download will not have it. Your own file stays as it is."],
  }[consent];
  const onclick = () => runAgain({ [consent]: true });
  return [element("button", { type: "button", onclick }, label), element("span", {}, cost)];
}

const heading = (text) => element("h2", {}, text);
const actions = (...children) => element("div", { className: "actions" }, children);
const topic = (title, lines) =>
  element(
    "div",
    {},
    element("h3", {}, title),
    lines.map((line) => paragraph(line)),
  );

function some(lines) {
  const others = lines.length - MOST_NAMED;
  return others > 0 ? [...lines.slice(0, MOST_NAMED), `and ${others.toLocaleString("en")} more`] : lines;
}

function hidden(result, form) {
  const { photos } = result;
  const coverName = (photo) => form.covers[photo.cover].name;
  const details = photos.map((photo) => paragraph(`${photo.name}, from ${coverName(photo)}: ${photo.details}`));
  return [
    heading(result.archive ? `Hidden in ${counted(photos.length, "photo")}, and read back` : "Hidden, and read back"),
    actions(downloadLink(result.archive ?? result.first, "button")),
    result.left_out.map((photo) => paragraph(`${coverName(photo)} was left out. ${photo.reason}`, "caution")),
    element(
      "div",
      { className: "topics" },
      topic("What went in", contents(result, form)),
      topic("What was removed or changed", alterations(result, form)),
      topic("What it survives", result.survives),
      topic("How detectable it is", [...byPhoto(result, form, (photo) => [photo.detection]), ORIGINAL]),
    ),
    element("div", { id: "views" }, paragraph("Drawing the before and after…")),
    element("details", {}, element("summary", {}, "Details"), details, element("p", { id: "figures" })),
  ];
}

function contents(result, form) {
  const files = some(secretFiles(form).map((file) => `${file.name} (${inUnits(file.size)})`));
  const lock = form.lock === "key" ? "Only a recipient's identity opens it." : "Only the passphrase opens it.";
  if (form.kind === "text") return [`Your text, of ${counted([...form.text].length, "character")}.`, lock];
  return [...files, result.fidelity, lock];
}

/** Each line once, after the names of the covers that it is true of, unless that is all of them. */
function byPhoto({ photos }, form, linesOf) {
  return [...new Set(photos.flatMap(linesOf))].map((line) => {
    const names = photos.filter((photo) => linesOf(photo).includes(line)).map((photo) => form.covers[photo.cover].name);
    return names.length === photos.length ? line : `${some(names).join(", ")}: ${line}`;
  });
}

function alterations(result, form) {
  const notes = byPhoto(result, form, (photo) => photo.notes);
  if (form.stripMetadata) return ["Any location, date and camera details were removed.", ...notes];
  if (!form.removeLocation) return [...notes, "Any location was kept, and anyone can read it."];
  return [...(notes.length ? notes : ["Nothing: no location was found."]), "Other details, such as a date, stay."];
}

function figures({ before, after, changes, gain }, { photos: [photo] }, form) {
  if (!before) return paragraph("The before and after could not be drawn. The download is good.");
  const figure = (src, alt, caption) =>
    element("figure", {}, element("img", { src, alt }), element("figcaption", {}, caption));
  return [
    figure(before, "The cover", `Before: ${form.covers[photo.cover].name}`),
    figure(after, "The result", `After: ${photo.name}`),
    changes && figure(changes, "Where the photo was changed", `The changes, ${counted(gain, "time")} as strong`),
  ];
}

function likeness({ changes, psnr, ssim }, { photos: [photo] }) {
  if (!changes) return "";
  return `${photo.name} against its cover: PSNR ${psnr?.toFixed(1) ?? "∞"} dB, SSIM ${ssim?.toFixed(4) ?? "not defined"}`;
}

function revealed({ secrets, failures, misses }) {
  return [
    secrets.map(secret),
    failures.map(({ images, message, advice }) =>
      paragraph(`${some(images).join(", ")}: ${message} ${advice}`, "caution"),
    ),
    misses.length && topic("Not used", some(misses.map(({ image, reason }) => `${image}: ${reason}`))),
  ];
}

function secret({ images, damaged, text, preview, download, files, count }) {
  const warning =
    "This picture is damaged: the image was edited after the picture was hidden in it. " +
    "What you see may differ from what was sent. Ask for the original file.";
  const listed = files.map((file) => element("li", {}, downloadLink(file, "", file.path)));
  return element(
    "article",
    {},
    heading(`Revealed from ${some(images).join(", ")}`),
    damaged && paragraph(warning, "caution"),
    text !== undefined && element("pre", { tabIndex: 0 }, text),
    preview && element("img", { src: preview, alt: "The hidden picture" }),
    actions(
      downloadLink(download, "button", count > 1 ? `Download all as ${download.name}` : undefined),
      text !== undefined && copyButton(text),
    ),
    files.length && element("ul", {}, listed),
    files.length &&
      count > files.length &&
      paragraph(`The download has ${counted(count - files.length, "more file")}.`),
  );
}

function inspected({ images }) {
  const caveat = "Finding nothing does not show that there is no message: a well-hidden one leaves no sign.";
  return [images.map(inspection), images.some(({ signs }) => signs?.length === 0) && paragraph(caveat)];
}

function inspection({ name, failure, preview, signs, grade, reasons }) {
  if (failure)
    return element("article", {}, heading(name), paragraph(`${failure.message} ${failure.advice}`, "caution"));
  const found = topic(signs.length ? "Signs of a message" : "No sign of a message was found", signs);
  found.classList.toggle("found", signs.length > 0);
  const image = element("img", { src: preview, alt: `Preview of ${name}`, className: "small" });
  const topics = element("div", { className: "topics" }, image, found, topic(`As a cover: ${grade}`, reasons));
  return element("article", {}, heading(name), topics);
}

function keys(pair) {
  return [
    element(
      "article",
      {},
      heading("1. Keep your identity"),
      paragraph("It reveals what is hidden for you. Show it to nobody. Download it now: it cannot be made again."),
      actions(downloadLink(pair.identity, "button")),
    ),
    element(
      "article",
      {},
      heading("2. Give out your public key"),
      paragraph("Anyone who has it can hide a secret for you, but cannot reveal one."),
      element("pre", {}, pair.recipient),
      actions(downloadLink(pair.public, "button plain"), copyButton(pair.recipient)),
    ),
  ];
}
