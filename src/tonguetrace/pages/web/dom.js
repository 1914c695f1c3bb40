export const byId = (id) => document.getElementById(id);

/** `text` is never read as markup. */
export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Offer a `Blob` as a file to save. */
export function download(name, blob) {
  Object.assign(element("a"), { download: name, href: URL.createObjectURL(blob) }).click();
}

/** A function that has `draw` run before the next repaint, once however often it is called. */
export function oncePerFrame(draw) {
  let queued = false;
  return () => {
    if (queued) return;
    queued = true;
    requestAnimationFrame((now) => {
      queued = false;
      draw(now);
    });
  };
}

/** Leaves the page alone if the text is there already, since this runs at every frame. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
