// Whatever comes from a user or a file is set as textContent, and never as markup.

const byId = (id) => document.getElementById(id);
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
const MOST_BYTES = 200e6;
let room = null;
let tasks = 0;

function inUnits(size) {
  if (size < 1e4) return `${size.toLocaleString("en")} byte${size === 1 ? "" : "s"}`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} KB` : `${(size / 1e6).toFixed(2)} MB`;
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large for the page.\nUse the stegra command.`);
    const reader = new FileReader();
    reader.onload = () => resolve(file.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}. For a folder, use the stegra command.`));
    reader.readAsDataURL(file);
  });
}

function offer(link, name, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = name;
  link.textContent = `Download ${name} (${inUnits(bytes.length)})`;
  return link;
}

const sentence = (text) => (text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "");

async function ask(verb, request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const response = await fetch(`api/${verb}`, options).catch(() => null);
  if (!response) throw new Error("stegra does not answer. Is `stegra ui` still running?");
  const answer = await response.json().catch(() => ({ error: "stegra failed; its terminal says why" }));
  if (!response.ok) throw new Error(`${sentence(answer.error)}\n${sentence(answer.hint)}`.trim());
  return answer;
}

async function working(doing, task) {
  const started = Date.now();
  const show = () => (byId("doing").textContent = `${doing}… ${Math.floor((Date.now() - started) / 1000)} s`);
  const busy = (change) => {
    tasks += change;
    byId("busy").hidden = !tasks;
    document.querySelectorAll("button").forEach((button) => (button.disabled = tasks > 0));
  };
  const timer = setInterval(show, 1000);
  show();
  clearResults();
  busy(1);
  try {
    await task();
  } catch (error) {
    byId("error").textContent = error.message;
    byId("error").hidden = false;
    byId("error").scrollIntoView({ block: "nearest" });
  } finally {
    clearInterval(timer);
    busy(-1);
  }
}

function clearResults() {
  for (const id of ["error", "hidden", "views", "revealed"]) byId(id).hidden = true;
}

function present(id) {
  byId(id).hidden = false;
  byId(id).focus();
}

function item(content) {
  const element = document.createElement("li");
  element.append(content);
  return element;
}

function picked(id, what) {
  if (!byId(id).files.length) throw new Error(`Choose ${what} first.`);
  return [...byId(id).files];
}

function refresh() {
  const kind = chosen("kind");
  for (const part of document.querySelectorAll("[data-task]")) part.hidden = part.dataset.task !== chosen("task");
  for (const part of document.querySelectorAll("[data-kind]")) part.hidden = part.dataset.kind !== kind;
  byId("robust").disabled = kind === "picture";
  const size = new Blob(kind === "text" ? [byId("text").value] : [...byId(kind).files]).size;
  const most = room && (byId("robust").checked && kind !== "picture" ? room.robust_bytes : room.bytes);
  const over = kind === "picture" ? ": it will be hidden densely, which a detector can see" : ": it fits only if it compresses";
  byId("meter").value = room ? size / Math.max(most, 1) : 0;
  byId("used").textContent = room ? `${inUnits(size)} of ${inUnits(most)}${size > most ? over : ""}` : inUnits(size);
}

async function survey() {
  const [file] = byId("cover").files;
  room = null;
  byId("cover-preview").hidden = true;
  byId("holds").textContent = "";
  const answer = file && (await ask("capacity", { image: await encoded(file) }));
  if (!file || file !== byId("cover").files[0]) return;
  room = answer;
  Object.assign(byId("cover-preview"), { src: room.preview, hidden: false });
  const holds = `Holds ${inUnits(room.bytes)}, or ${inUnits(room.robust_bytes)} if robust.`;
  byId("holds").textContent = [holds, ...[...room.notes, room.robust_note].filter(Boolean).map(sentence), `When full: ${room.detection}.`].join(" ");
  refresh();
}

async function secret() {
  const kind = chosen("kind");
  const robust = byId("robust").checked;
  if (kind === "text") return { text: byId("text").value, robust };
  const files = picked(kind, kind === "files" ? "the files" : "a picture");
  const sent = await Promise.all(files.map(async (file) => ({ name: file.name, data: await encoded(file) })));
  return kind === "files" ? { files: sent, robust } : { picture: sent[0] };
}

async function hide() {
  const [cover] = picked("cover", "a photo");
  const passphrase = byId("passphrase").value;
  if (passphrase !== byId("again").value) throw new Error("The two passphrases differ.");
  const image = await encoded(cover);
  const stego = await ask("hide", { image, passphrase, strip_metadata: byId("strip").checked, ...(await secret()) });
  const fits = stego.suffixes.some((suffix) => cover.name.toLowerCase().endsWith(suffix));
  offer(byId("download"), fits ? cover.name : cover.name.replace(/\.[^.]*$/, "") + stego.suffixes[0], stego.data);
  byId("summary").textContent = stego.summary;
  byId("advice").replaceChildren(...stego.advice.map(item));
  present("hidden");
  const view = await ask("compare", { image, stego: stego.data });
  byId("before").src = room.preview;
  byId("after").src = view.after;
  byId("changes").src = view.changes;
  byId("figures").textContent = `After: PSNR ${view.psnr?.toFixed(1) ?? "∞"} dB, SSIM ${view.ssim?.toFixed(4)}`;
  byId("gain").textContent = `The changes, ${view.gain} times as strong`;
  byId("views").hidden = false;
}

async function reveal() {
  const [stego] = picked("stego", "an image");
  const found = await ask("reveal", { image: await encoded(stego), passphrase: byId("opening").value });
  Object.assign(byId("revealed-text"), { textContent: found.text ?? "", hidden: found.text === undefined });
  Object.assign(byId("revealed-picture"), { src: found.preview ?? "data:,", hidden: !found.preview });
  const links = found.files.map((file) => offer(document.createElement("a"), file.name, file.data));
  byId("revealed-files").replaceChildren(...links.map(item));
  present("revealed");
}

for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input");
  const label = byId(`${input.id}-name`);
  const invitation = label.textContent;
  input.addEventListener("change", () => {
    label.textContent = [...input.files].map((file) => file.name).join(", ") || invitation;
  });
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    const kept = new DataTransfer();
    for (const file of [...event.dataTransfer.files].slice(0, input.multiple ? undefined : 1)) kept.items.add(file);
    input.files = kept.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
// A file that is dropped beside a zone must not replace the page.
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
for (const name of ["input", "change"]) document.addEventListener(name, refresh);
document.querySelector("header").addEventListener("change", clearResults);
byId("cover").addEventListener("change", () => working("Weighing the photo", survey));
for (const [id, doing, task] of [["hide", "Hiding", hide], ["reveal", "Revealing", reveal]]) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    working(doing, task);
  });
}
refresh();
