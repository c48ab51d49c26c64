// The one state from which the page is drawn. Nothing is read back from the document.
//
// `form` is all that the user has entered, and is replaced, never changed. A `run` and its result belong to one form:
// `edit` is the only way to another form, and it drops the run. So a result cannot outlive what it was made from.

const MOST_SPARES = 255;

const EMPTY_FORM = Object.freeze({
  task: "hide",
  // Hide
  covers: [],
  removeLocation: true,
  stripMetadata: false,
  spare: 0,
  replace: false,
  kind: "text",
  text: "",
  files: [],
  pictures: [],
  robust: false,
  anyway: false,
  lock: "passphrase",
  passphrase: "",
  again: "",
  recipients: "",
  // Reveal
  stegos: [],
  opener: "passphrase",
  opening: "",
  identities: [],
  unlocking: "",
  // Inspect
  suspects: [],
});

const emptyState = () => ({
  form: EMPTY_FORM,
  run: null, // {controller, started}, and then a `result` or a `failure`
  keyPair: null, // it depends on no input, and cannot be made again, so no edit drops it
  showsPassphrase: false,
  notice: null, // {about, text}: what the last action did, where that would not be seen
});

export let state = emptyState();
let draw = () => {};

export function drawWith(listener) {
  draw = listener;
  draw();
}

/** Change what no result depends on. */
export function update(changes = {}) {
  state = { ...state, ...changes };
  draw();
}

export function edit(changes, notice = null) {
  state.run?.controller.abort();
  const consents = "covers" in changes ? { anyway: false, replace: false } : {}; // they were given for other photos
  update({ form: consistent({ ...state.form, ...consents, ...changes }), run: null, notice });
}

export function reset() {
  state.run?.controller.abort();
  update(emptyState());
}

export const isAlbum = (form) => form.covers.length > 1;
/** A picture in one photo is made to fit. An album takes it as any other file. */
export const isFitted = (form) => form.kind === "picture" && !isAlbum(form);
export const mayBeRobust = (form) => form.kind !== "picture" && !isAlbum(form);
export const mostSpares = (form) => Math.min(Math.max(form.covers.length - 1, 0), MOST_SPARES);
export const secretFiles = (form) => ({ text: [], files: form.files, picture: form.pictures })[form.kind];

/** An option that does not apply is off, so that what is ticked is what is done. */
function consistent(form) {
  const robust = form.robust && mayBeRobust(form);
  return Object.freeze({
    ...form,
    robust,
    anyway: form.anyway && !robust && !isFitted(form),
    removeLocation: form.removeLocation || form.stripMetadata,
    spare: Math.min(Number(form.spare), mostSpares(form)),
  });
}
