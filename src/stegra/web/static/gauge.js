// Whether the secret fits, in the figures that hiding itself goes by.

import { isAlbum, isFitted } from "./state.js";
import { inUnits } from "./words.js";

/** {words, share} for the meter, `isPending` while a figure is awaited, and `helpsAnyway` if only that option fits it. */
export function gaugeOf(form, { room, packed }) {
  const failure = packed?.failure ?? room?.failure;
  if (failure) return { words: `${failure.message} ${failure.advice}`.trim(), share: 0, isOver: true };
  if ([room, packed].some((answer) => answer && !answer.value)) return { words: "Measuring…", isPending: true };
  if (!room) return { words: packed ? `The secret takes ${inUnits(packed.value.bytes)}.` : "", share: 0 };

  const { bytes: holds, overhead } = room.value[form.anyway ? "anyway" : "safe"];
  const holder = isAlbum(form) ? "The photos hold" : "The photo holds";
  if (!packed) return { words: isFitted(form) ? "" : `${holder} ${inUnits(holds)}.`, share: 0 };

  const needs = packed.value.bytes + overhead;
  const share = needs / Math.max(holds, 1);
  if (needs <= holds) return { words: `It fits: ${inUnits(needs)} of ${inUnits(holds)}.`, share };
  if (isFitted(form)) {
    const words =
      `At ${inUnits(needs)} it is too large to hide unnoticed here. It will be made to fit, but a detector may see it. ` +
      "If it has to be recompressed, it comes back as picture.png.";
    return { words, share, isOver: true };
  }
  const most = room.value.anyway.bytes;
  const figures = holds ? `it takes ${inUnits(needs)}, and ${holder.toLowerCase()} ${inUnits(holds)}` : "";
  const words = `It does not fit: ${figures || `${holder.toLowerCase()} nothing`}.`;
  return { words, share, isOver: true, helpsAnyway: needs <= most && !form.anyway };
}
