// Draws each card from its data. One that fails leaves the others as they are.

for (const select of document.querySelectorAll(".card > header > select")) {
  const groups = select.closest(".card").querySelectorAll(".group");
  select.onchange = () => groups.forEach((group, number) => (group.hidden = number !== select.selectedIndex));
}
const cardData = JSON.parse(document.getElementById("data").textContent);
const drawing = [...document.querySelectorAll("[data-by]")].map(async (host, number) => {
  try {
    await (await draw[host.dataset.by](host, cardData[number]))?.ready;
  } catch (error) {
    host.append(el("p", { className: "partial" }, `This could not be drawn: ${error.message}`));
    console.error(error);
  }
});
// `data-ready` is how many milliseconds it took until the frame with everything in it was out.
const markReady = () => (document.body.dataset.ready = Math.round(performance.now()));
Promise.all(drawing).then(() => requestAnimationFrame(() => setTimeout(markReady)));
