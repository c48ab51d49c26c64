// Hiding, revealing and inspecting. A run reads only the form that it started with, and writes only to itself.

import { lockOf, secretOf } from "./facts.js";
import { checkSize, uploads } from "./files.js";
import { Failure, asFailure, ask } from "./server.js";
import { edit, isFitted, secretFiles, state, update } from "./state.js";

export const isBusy = (run) => Boolean(run) && !run.result && !run.failure;

export async function start() {
  if (isBusy(state.run)) return;
  edit({});
  const { form } = state;
  const run = { controller: new AbortController(), started: Date.now() };
  const { signal } = run.controller;
  update({ run });
  const clock = setInterval(() => signal.aborted || update(), 1000);
  try {
    run.result = await { hide, reveal, inspect }[form.task](form, signal);
  } catch (error) {
    run.failure = asFailure(error);
  }
  clearInterval(clock);
  update();
  if (run.result?.views) {
    run.views = await run.result.views;
    update();
  }
}

function need(isMet, message) {
  if (!isMet) throw new Failure(message);
}

async function hide(form, signal) {
  need(form.covers.length, "Choose a photo first.");
  if (form.kind === "text") need(form.text, "Type the secret first.");
  else need(secretFiles(form).length, `Choose the secret ${form.kind} first.`);
  if (form.lock === "key") {
    need(form.recipients.trim(), "Paste the recipient's public key first.");
  } else {
    need(form.passphrase, "Type a passphrase first, or have one generated.");
    need(form.passphrase === form.again, "The two passphrases differ.");
  }
  checkSize([...form.covers, ...secretFiles(form)]);
  const covers = await uploads(form.covers);
  const order = {
    covers,
    ...(await secretOf(form)),
    ...lockOf(form),
    is_picture: isFitted(form),
    robust: form.robust,
    spare: form.spare,
    strip_metadata: form.stripMetadata,
    keep_location: !form.removeLocation,
    allow_detectable: form.anyway,
    replace: form.replace,
  };
  const hidden = await ask("hide", order, signal);
  const pair = { cover: covers[hidden.photos[0].cover].data, stego: hidden.first.data };
  const views = ask("compare", pair, signal).catch(() => ({})); // the result is good without them
  return { ...hidden, views };
}

async function reveal(form, signal) {
  need(form.stegos.length, "Choose an image first.");
  let opener = { passphrase: form.opening };
  if (form.opener === "key") {
    need(form.identities.length, "Choose your identity file first.");
    opener = { identities: await uploads(form.identities), passphrase: form.unlocking };
  } else {
    need(form.opening, "Type the passphrase first.");
  }
  return ask("reveal", { images: await uploads(form.stegos), ...opener }, signal);
}

async function inspect(form, signal) {
  need(form.suspects.length, "Choose an image first.");
  return ask("inspect", { images: await uploads(form.suspects) }, signal);
}
