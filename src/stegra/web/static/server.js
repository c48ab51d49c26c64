// Requests to the server.

/** What went wrong, in words for the user. `consent` names the option that might get past it. */
export class Failure extends Error {
  constructor(message, advice = "", consent = null) {
    super(message);
    this.advice = advice;
    this.consent = consent;
  }
}

/** Any other error is a fault of the page, and its text is for the console. */
export function asFailure(error) {
  if (error instanceof Failure) return error;
  reportError(error);
  return new Failure("Something went wrong in the page.", "Reload it, and try again.");
}

export async function ask(verb, request = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(request);
  const response = await fetch(`api/${verb}`, { method: "POST", headers, body, signal }).catch(() => {
    throw new Failure("stegra does not answer.", "See whether it is still running in its terminal.");
  });
  const answer = await response.json().catch(() => {
    throw new Failure("stegra failed.", "Its terminal says why.");
  });
  if (!response.ok) throw new Failure(answer.message, answer.advice, answer.consent);
  return answer;
}
