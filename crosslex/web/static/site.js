// Comforts only: every page works without this script.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

function showBusy(message) {
  one("#status").textContent = message;
  message ? one("main").setAttribute("aria-busy", "true") : one("main").removeAttribute("aria-busy");
}

// A browser shows a refused upload as a broken connection, so its size is checked here first.
on("submit", "form", (form, event) => {
  const inputs = all("[type=file]", form);
  const size = inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
  const limit = Number(document.body.dataset.mostBytes);
  if (size <= limit) return showBusy(form.dataset.busy ?? "Loading…");
  event.preventDefault();
  inputs.forEach((input) => (input.value = ""));
  const textContent = `That is more than the limit of ${limit / 1e6} MB; send a part.`;
  Object.assign(one(".problem"), { hidden: false, textContent });
});
on("click", "a[href^='/']:not([download])", (link, event) => {
  const leavesPage = !link.hash || link.pathname + link.search !== location.pathname + location.search;
  if (leavesPage && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) showBusy("Loading…");
});
addEventListener("pageshow", () => {
  showBusy("");
  // After going back, the last upload would take the place of whatever is typed next.
  all("[data-submit]").forEach((input) => (input.value = ""));
});

on("change", "[data-submit]", (input) => input.files.length && input.form.requestSubmit());
on("change", "[data-refine]", (select) => {
  if (one(".hits, .empty") && !select.dataset.byKeys) select.form.requestSubmit();
});
// Arrow keys pass through every option on the way, so they wait for Enter.
on("keydown", "[data-refine]", (select, event) => {
  select.dataset.byKeys = "true";
  if (event.key === "Enter") setTimeout(() => select.form.requestSubmit());
});
on("pointerdown", "[data-refine]", (select) => delete select.dataset.byKeys);
on("keydown", ".ask textarea", (box, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  box.form.requestSubmit();
});
on("keydown", "body", (_, event) => {
  if (event.key === "Escape") showBusy("");
  const box = one(".ask textarea, [type=search]");
  if (event.key !== "/" || !box || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  box.focus();
  box.select();
});

// A file may be dropped anywhere. Of several zones, the one under the pointer takes it.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.("[data-drop]") ?? one("[data-drop]");
    if (!zone || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    all("[data-drop]").forEach((own) => own.classList.toggle("dropping", own === zone && type === "dragover"));
    if (type !== "drop") return;
    const input = one("[type=file]", zone);
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

one("[list=labels]")?.addEventListener(
  "focus",
  async () => {
    const reply = await fetch("/labels");
    if (reply.ok) one("#labels").append(...(await reply.json()).map((name) => new Option(name)));
  },
  { once: true },
);

all("[data-copy]").forEach((button) => (button.hidden = !navigator.clipboard));
on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(location.href);
  button.textContent = "Copied";
});

const showGroup = (group) =>
  all(".map a").forEach((dot) => dot.classList.toggle("faded", group !== null && dot.dataset.group !== group));
for (const type of ["mouseover", "focusin"]) on(type, ".legend a", (link) => showGroup(link.dataset.group));
for (const type of ["mouseout", "focusout"]) on(type, ".legend a", () => showGroup(null));
on("mouseover", ".map a", (dot) => (one(".map figcaption").textContent = dot.textContent));
