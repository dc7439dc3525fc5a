// Every page works without this script. It adds live updates and a few conveniences.

const liveParts = (page) => page.querySelectorAll("[data-live]");
const shown = new Map([...liveParts(document)].map((part) => [part.id, part.innerHTML]));

// Fetch this page again, and swap in the live parts that have changed.
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(20000) });
  if (response.redirected) return location.replace(response.url);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of liveParts(page)) {
    if (shown.get(part.id) === part.innerHTML) continue;
    shown.set(part.id, part.innerHTML);
    const focused = document.activeElement.id;
    document.getElementById(part.id).replaceChildren(...part.childNodes);
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

async function keepFresh(seconds) {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, seconds * 1000));
    if (document.hidden) continue;
    const answered = await refresh().then(() => true, () => false);
    document.getElementById("unreachable").hidden = answered;
  }
}

if (Number(document.body.dataset.refresh)) keepFresh(Number(document.body.dataset.refresh));

document.addEventListener("change", ({ target }) => {
  if (target.dataset.rival && target.checked) {
    for (const rival of document.getElementsByName(target.dataset.rival)) rival.checked = false;
    target.form.querySelector("[data-rival]").setCustomValidity("");
  }
  if (target.type === "file" && target.files.length) {
    const atOnce = "atOnce" in target.dataset;
    const names = [...target.files].map((file) => file.name).join(", ");
    target.parentElement.querySelector("small").textContent = atOnce ? "Sending…" : names;
    if (atOnce) target.form.requestSubmit();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  // The server would refuse this too, but the chosen photos would then be lost.
  const rivals = [...event.target.querySelectorAll("[data-rival]")];
  if (rivals.length && !rivals.some((box) => box.checked)) {
    event.preventDefault();
    rivals[0].setCustomValidity("Tick one of these.");
    rivals[0].reportValidity();
  }
});

// Photos may be dropped anywhere on a page that takes them.
const chooser = document.querySelector("input[type=file]");
if (chooser) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const all = new DataTransfer();
    for (const file of [...chooser.files, ...event.dataTransfer.files]) all.items.add(file);
    chooser.files = all.files;
    chooser.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
