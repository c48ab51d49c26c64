// The files that the user has chosen.

import { Failure } from "./server.js";
import { inUnits } from "./words.js";

const MOST_BYTES = 200e6; // of one request, which base64 makes a third larger
export const MOST_FILES = 10_000;

/** A file as it was when it was first read. If it changes on disk it is refused, since the page shows the old one. */
export class Chosen {
  #file;
  #digest;

  constructor(file, name = file.name) {
    this.#file = file;
    this.name = name;
    this.size = file.size;
  }

  async upload() {
    const url = await read(await this.#content(), "readAsDataURL");
    return { name: this.name, data: url.split(",")[1] ?? "" };
  }

  /** UTF-8, or UTF-16 with its byte order mark. */
  async text() {
    return (await read(await this.#content(), "readAsText")).replaceAll("\r", "");
  }

  /** Chromium refuses to read a file that has changed, and Firefox reads the new content. */
  async #content() {
    const bytes = await this.#file.arrayBuffer().catch(() => null);
    if (bytes?.byteLength === this.size) {
      const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).join();
      this.#digest ??= digest;
      if (digest === this.#digest) return new Blob([bytes]);
    }
    throw new Failure(
      `${this.name} cannot be read: it may have been changed or moved since you chose it.`,
      "Remove it here, and choose it again.",
    );
  }
}

export function checkSize(files) {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > MOST_BYTES) {
    throw new Failure(
      `That is ${inUnits(total)}, and the page takes up to ${inUnits(MOST_BYTES)} at once.`,
      "Choose fewer or smaller files.",
    );
  }
}

export async function uploads(files) {
  checkSize(files);
  const uploaded = [];
  for (const file of files) uploaded.push(await file.upload());
  return uploaded;
}

/** The files of a drop. Those in a folder have their path in it as their name. */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const things = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() })); // gone after an await
  const files = [];
  for (const { entry, file } of things) {
    if (entry?.isDirectory) await gather(entry, files);
    else files.push(new Chosen(file));
  }
  if (!files.length) throw new Failure("There are no files in that.");
  return files;
}

async function gather(entry, files) {
  const called = (method) =>
    new Promise((resolve, reject) => method(resolve, () => reject(new Failure(`${entry.name} cannot be read.`))));
  if (entry.isFile) {
    files.push(new Chosen(await called(entry.file.bind(entry)), entry.fullPath.slice(1)));
    return;
  }
  const reader = entry.createReader();
  while (files.length <= MOST_FILES) {
    const batch = await called(reader.readEntries.bind(reader));
    if (!batch.length) return;
    for (const child of batch) await gather(child, files);
  }
}

function read(blob, method) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader[method](blob);
  });
}
