// Numbers in words, exactly as the library's messages give them.

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function inUnits(size) {
  if (size < 1e4) return counted(size, "byte");
  return size < 1e6 ? `${rounded(size / 1e3, 1)} KB` : `${rounded(size / 1e6, 2)} MB`;
}

/** As Python rounds: the float's exact value, with a tie to the even digit. */
function rounded(value, digits) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" };
  return new Intl.NumberFormat("en", options).format(value.toFixed(30));
}
