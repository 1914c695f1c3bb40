// Light or dark: as the system has it, until the user chooses.

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = [];

export const theme = () => root.dataset.theme;
export const onThemeChange = (listener) => listeners.push(listener);

/** The present value of a colour in `style.css`, for a canvas. */
export const cssColour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`);

export function setTheme(name) {
  root.dataset.theme = name;
  for (const listener of listeners) listener();
}

system.onchange = () => setTheme(system.matches ? "dark" : "light");
system.onchange();
