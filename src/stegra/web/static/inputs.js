// What the user does, turned into changes of the state. A field's name is its key in the form.

import { byId, copied } from "./dom.js";
import { Chosen, MOST_FILES, dropped } from "./files.js";
import { start } from "./runs.js";
import { Failure, asFailure, ask } from "./server.js";
import { edit, reset, state, update } from "./state.js";

const MOST_KEY_BYTES = 1e6;

export function listen() {
  document.addEventListener("input", ({ target }) => {
    if (target.name) edit({ [target.name]: target.type === "checkbox" ? target.checked : target.value });
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    start();
  });
  for (const zone of document.querySelectorAll("[data-drop]")) listenForFiles(zone);
  // A file that is dropped beside a zone must not replace the page.
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  }
  byId("cancel").addEventListener("click", () => backToForm({}));
  onClick("generate", "passphrase", generate);
  onClick("copy-passphrase", "passphrase", async () => tell("passphrase", await copied(state.form.passphrase)));
  onClick("keygen", "keys", async () => update({ keyPair: await ask("keygen"), notice: null }));
  for (const box of document.querySelectorAll(".shows")) {
    box.addEventListener("change", () => update({ showsPassphrase: box.checked }));
  }
  // No secret waits in the browser's history. On the way back, whatever the browser has put in the fields is drawn over.
  addEventListener("pagehide", reset);
  addEventListener("pageshow", () => update());
}

const tell = (about, text) => update({ notice: { about, text } });

async function attempt(about, action) {
  try {
    await action();
  } catch (error) {
    const { message, advice } = asFailure(error);
    tell(about, `${message} ${advice}`.trim());
  }
}

function onClick(id, about, action) {
  byId(id).addEventListener("click", () => attempt(about, action));
}

/** The button that was pressed goes with the run, so the focus needs another place. */
function backToForm(changes) {
  edit(changes);
  document.querySelector(`#${state.form.task} [type=submit]`).focus();
}

export function runAgain(changes) {
  backToForm(changes);
  start();
}

async function generate() {
  const { passphrase } = await ask("passphrase");
  update({ showsPassphrase: true });
  edit({ passphrase, again: passphrase });
  tell("passphrase", "Write it down: nothing can be revealed without it.");
}

function listenForFiles(zone) {
  const list = zone.dataset.drop;
  const input = zone.querySelector("input");
  const take = list === "recipients" ? addKeys : (files) => add(list, files, input.multiple);
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // the state holds them from here on, and the same file may be chosen again
    if (files.length) attempt(list, () => take(files.map((file) => new Chosen(file))));
  });
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (dataTransfer.types.includes("Files")) attempt(list, async () => take(await dropped(dataTransfer)));
  });
}

function add(list, files, takesSeveral) {
  if (!takesSeveral) {
    edit({ [list]: files.slice(0, 1) }, files.length > 1 ? { about: list, text: "Only the first was taken." } : null);
    return;
  }
  // Two photos may share a name, but two files of one secret cannot.
  const names = new Set(list === "files" ? files.map((file) => file.name) : []);
  const kept = state.form[list].filter((file) => !names.has(file.name));
  const replaced = state.form[list].filter((file) => names.has(file.name)).map((file) => file.name);
  if (kept.length + files.length > MOST_FILES) {
    throw new Failure(`That is more than ${MOST_FILES.toLocaleString("en")} files, which is the limit.`);
  }
  const notice = { about: list, text: `Replaced by the file that you have just chosen: ${replaced.join(", ")}.` };
  edit({ [list]: [...kept, ...files] }, replaced.length ? notice : null);
}

export function remove(list, files) {
  const gone = new Set(files);
  edit({ [list]: state.form[list].filter((file) => !gone.has(file)) });
  document.querySelector(`[data-drop=${list}] input`).focus();
}

async function addKeys(files) {
  for (const file of files) {
    if (file.size > MOST_KEY_BYTES) throw new Failure(`${file.name} is too large for a file of keys.`);
    const keys = await file.text();
    edit({ recipients: `${state.form.recipients.trim()}\n${keys}`.trim() });
  }
}
