addEventListener("DOMContentLoaded", () => {
  const [scene, score, least, details] = ["scene", "score", "least", "details"].map(
    (id) => document.getElementById(id));
  const HUES = [45, 140, 330, 185, 270, 15, 90];
  const frames = new Map([...document.querySelectorAll("[data-frames]")].map(
    (article) => [article, JSON.parse(article.dataset.frames)]));
  const numbers = (element) => element.dataset.of.split(" ");
  const passes = ([, own, value]) => (!scene.value || own === scene.value) && value >= score.valueAsNumber;

  function paint(element, slot) {
    element.classList.add("role");
    element.style.setProperty("--hue", HUES[slot % HUES.length]);
  }

  function add(parent, tag, text) {
    return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
  }

  function light(event) {
    const source = event.target.closest("[data-of]:not(.off)");
    if (!source) return;
    const article = source.closest("article");
    for (const lit of document.querySelectorAll(".on, .role")) lit.classList.remove("on", "role");
    details.replaceChildren();
    for (const number of numbers(source)) {
      const [name, own, value, roles] = frames.get(article)[number];
      const line = add(details, "div", "");
      add(line, "b", name);
      line.append(` · scene ${own || "none"} · ${value.toFixed(2)} `);
      for (const part of article.querySelectorAll(`[data-of~="${number}"]`)) part.classList.add("on");
      roles.forEach(([role, words], slot) => {
        paint(add(line, "span", `${role}: ${words}`), slot);
        line.append(" ");
        for (const part of article.querySelectorAll(`[data-roles~="${number}.${slot}"]`)) paint(part, slot);
      });
    }
  }

  function follow(event) {
    const step = event.target.closest("button[data-of]");
    step?.closest("article").querySelector(`.target[data-of~="${numbers(step)[0]}"]`)
      .scrollIntoView({ block: "nearest" });
  }

  function filter() {
    least.value = score.valueAsNumber.toFixed(2);
    for (const [article, own] of frames) {
      const shown = (element) => numbers(element).some((number) => passes(own[number]));
      for (const target of article.querySelectorAll(".target")) {
        const off = target.classList.toggle("off", !shown(target));
        if (target.hasAttribute("tabindex")) target.tabIndex = off ? -1 : 0;
      }
      for (const passage of article.querySelectorAll(".passage")) {
        passage.hidden = ![...passage.querySelectorAll("button")].some(shown);
      }
    }
  }

  const all = [...frames.values()].flat();
  for (const name of [...new Set(all.map((frame) => frame[1]))].sort()) {
    if (name) scene.add(new Option(name, name));
  }
  document.querySelector("nav").hidden = details.hidden = !all.length;
  // Not mouseover, which also fires when the keyboard scrolls the page under a resting pointer.
  let pointed;
  document.body.addEventListener("mousemove", (event) => {
    if (event.target !== pointed) light(event);
    pointed = event.target;
  });
  document.body.addEventListener("focusin", light);
  document.body.addEventListener("click", (event) => { light(event); follow(event); });
  for (const control of [scene, score]) control.addEventListener("input", filter);
});
