// Requests to tonguetrace, and the page's line for messages.

import { byId } from "../dom.js";

export const LOST =
  "The connection to tonguetrace was lost. Run “tonguetrace live” again. There is no need to reload.";
const SILENT = "tonguetrace does not answer. Look at the terminal in which it runs.";

export function say(text = "") {
  byId("message").textContent = text;
}

/** The server's answer, or else `{ error }` in plain words. */
export async function post(path, body, seconds) {
  try {
    const signal = seconds && AbortSignal.timeout(1000 * seconds);
    const response = await fetch(path, { method: "POST", body, signal });
    return await response.json().catch(() => ({ error: "tonguetrace failed. Its terminal says why." }));
  } catch (error) {
    return { error: error.name === "TimeoutError" ? SILENT : LOST };
  }
}

export function form(fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return body;
}

/** The microphone's or the camera's stream; or null, with the reason on the page. */
export async function askFor(what, constraints) {
  try {
    return await navigator.mediaDevices.getUserMedia(constraints);
  } catch (error) {
    say(
      error.name === "NotAllowedError"
        ? `The ${what} was refused. Allow it in the browser's address bar, and try again.`
        : `No ${what} could be opened. Check that one is connected, and not in use.`,
    );
    return null;
  }
}

/** A button that switches something on and off. A double click, or a click while it works, is one click. */
export function onToggle(button, action) {
  let isBusy = false;
  button.onclick = async ({ detail: clicks }) => {
    if (isBusy || clicks > 1) return;
    isBusy = true;
    try {
      await action();
    } finally {
      isBusy = false;
    }
  };
}
