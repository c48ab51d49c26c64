// What the server says of the form while it is being filled in. Each answer is kept under the inputs that it was asked
// about, and is given for those alone. It is {} while awaited, and then has a `value` or a `failure`.

import { uploads } from "./files.js";
import { asFailure, ask } from "./server.js";
import { isAlbum, isFitted, secretFiles, state, update } from "./state.js";

const TYPING_PAUSE = 150; // ms

/** The answer to the latest question of one kind. Other inputs drop it, and with no inputs it is null. */
class Latest {
  #inputs = [];
  #controller;
  #answer = null;

  about(inputs, question, pause = 0) {
    if (inputs.length === this.#inputs.length && inputs.every((input, at) => input === this.#inputs[at])) {
      return this.#answer;
    }
    this.#controller?.abort();
    const { signal } = (this.#controller = new AbortController());
    const answer = inputs.length ? {} : null;
    this.#inputs = inputs;
    this.#answer = answer;
    if (answer) setTimeout(() => signal.aborted || fill(answer, question(signal)), pause);
    return answer;
  }
}

async function fill(answer, promise) {
  try {
    answer.value = await promise;
  } catch (error) {
    answer.failure = asFailure(error);
  }
  update();
}

const latest = { picture: new Latest(), packed: new Latest(), review: new Latest(), room: new Latest() };
const weighed = new WeakMap();
let weighing = Promise.resolve();

/** Covers are weighed one at a time, since each takes much memory. */
function weightOf(cover) {
  if (!weighed.has(cover)) {
    weighed.set(cover, {});
    weighing = weighing.then(() => {
      if (state.form.covers.includes(cover)) return fill(weighed.get(cover), askAbout("weigh", cover));
    });
  }
  return weighed.get(cover);
}

async function askAbout(verb, file, signal) {
  const [upload] = await uploads([file]);
  return ask(verb, upload, signal);
}

export async function secretOf(form) {
  return form.kind === "text" ? { text: form.text } : { files: await uploads(secretFiles(form)) };
}

export const lockOf = (form) =>
  form.lock === "key" ? { recipients: form.recipients } : { passphrase: form.passphrase };

export function factsOf(form) {
  const covers = form.covers.map(weightOf);
  const picture = latest.picture.about(form.pictures, (signal) => askAbout("preview", form.pictures[0], signal));
  const secret = form.kind === "text" && form.text ? [form.text] : secretFiles(form);
  const packed = latest.packed.about(secret, async (signal) => ask("pack", await secretOf(form), signal), TYPING_PAUSE);
  const [typed] = Object.values(lockOf(form));
  const review = latest.review.about(
    typed ? [form.lock, typed] : [],
    (signal) => ask("review", lockOf(form), signal),
    TYPING_PAUSE,
  );
  return { covers, picture, packed, review, room: roomOf(form, covers, review) };
}

function roomOf(form, covers, review) {
  const isPending = (answer) => answer && !answer.value && !answer.failure;
  const mustWait = covers.some(isPending) || (form.lock === "key" && isPending(review));
  const weights = covers.filter((cover) => cover.value).map((cover) => cover.value.weight);
  const choices = {
    is_album: isAlbum(form),
    is_picture: isFitted(form),
    robust: form.robust,
    spare: form.spare,
    recipients: form.lock === "key" ? (review?.value?.recipients ?? 1) : 0,
  };
  const inputs = mustWait || !weights.length ? [] : [...weights, ...Object.values(choices)];
  const answer = latest.room.about(inputs, (signal) => ask("room", { weights, ...choices }, signal));
  return mustWait && covers.length ? {} : answer;
}
