// Ties commands to their keys and buttons, and lists them in the help.

import { byId, element } from "../dom.js";

const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/**
 * `does` is for the help, and `button` is an id. A command that is given a `when` is open only while
 * that holds, and until then leaves its keys to a later one.
 */
export const command = (does, keys, run, button) => ({ does, keys, run, button, when: () => true });

export function bindCommands(commands) {
  for (const { does, keys, run, button } of commands) {
    const shownKeys = keys.map((chord) => chord.replace(/Arrow\w+|Escape/, (key) => KEY_NAMES[key]));
    listInHelp(does, shownKeys);
    if (!button) continue;
    const title = `${does} (${shownKeys[0]})`;
    Object.assign(byId(button), {
      title,
      onclick: run,
      onmousedown: keepFocusOff,
      ariaKeyShortcuts: keys.join(" "),
    });
  }
  document.onkeydown = (event) => {
    if (event.defaultPrevented || isForTheControl(event)) return;
    const found = commands.find(({ keys, when }) => keys.includes(chordOf(event)) && when());
    if (!found) return;
    event.preventDefault();
    found.run();
  };
}

/** A clicked button must not take the focus, or Space would press it again and not play. */
function keepFocusOff(event) {
  event.preventDefault();
  document.activeElement.blur();
}

function listInHelp(does, keys) {
  const row = byId("keys").insertRow();
  row.insertCell().append(...keys.flatMap((key) => [element("kbd", key), " "]));
  row.insertCell().append(does);
}

const isForTheControl = ({ key, target }) =>
  key === " " && target.matches("button, summary, input[type=checkbox]");

/** Such as "Shift+ArrowLeft" or "L". Shift is no part of a character, since layouts differ there. */
function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const isCharacter = key.length === 1;
  const name = key === " " ? "Space" : isCharacter ? key.toUpperCase() : key;
  const held = [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && !isCharacter && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}
