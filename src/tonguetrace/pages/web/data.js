/** What Python passed to `html.page` as `data`. */
export const data = JSON.parse(document.getElementById("data").textContent);
