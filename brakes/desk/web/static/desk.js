// Keys, showing a fact's place, and dropped folders. Everything else is plain links and forms.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  // A key that is held down must not go on to confirm the next case too.
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = all("[data-key]").find((each) => each.dataset.key === event.key.toLowerCase());
  if (!target) return /^[\d\p{Sc}]$/u.test(event.key) && document.querySelector("[data-key=t]")?.focus();
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

document.addEventListener("click", async ({ target }) => {
  const { dataset } = target.closest("[data-show], [data-copy], [data-print]") ?? { dataset: {} };
  if ("show" in dataset) show(dataset.show, dataset.place);
  else if ("print" in dataset) print();
  else if ("copy" in dataset) {
    await navigator.clipboard.writeText(document.getElementById(dataset.copy).textContent);
    target.textContent = "Copied";
  } else if (target.closest("[data-fact]") && !target.closest("form, details")) {
    show(target.closest("[data-fact]").dataset.fact);
  }
});

for (const details of all("details")) {
  details.querySelector("summary").addEventListener("click", () => {
    setTimeout(() => details.open && details.querySelector("textarea, select, input:not([type=hidden])")?.focus());
  });
}

let isSending = false;
addEventListener("pageshow", () => (isSending = false));
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (isSending) return event.preventDefault();
  isSending = true;
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});

function show(fact, place, onlyBeside = false) {
  const marks = all("[data-facts]").filter((each) => !each.closest("details:not([open])"));
  const own = marks.filter((each) => each.dataset.facts.split(" ").includes(fact));
  for (const each of marks) each.classList.toggle("chosen", own.includes(each));
  const mark = own.find((each) => each.dataset.at === place) ?? own[0];
  const papers = document.querySelector(".papers");
  if (!mark) return;
  if (getComputedStyle(papers).position === "sticky") {
    const down = mark.getBoundingClientRect().top - papers.getBoundingClientRect().top;
    if (down < 0 || down > papers.clientHeight * 0.7) papers.scrollBy(0, down - papers.clientHeight / 3);
  } else if (!onlyBeside) mark.scrollIntoView({ block: "center" });
}

addEventListener("load", () => {
  const first = document.querySelector(".question.first");
  if (first) show(first.dataset.fact, null, true);
});

const upload = document.getElementById("upload");
if (upload) {
  const files = new Map();
  const zone = upload.querySelector(".drop");
  const say = (text) => (upload.querySelector("output").textContent = text);
  const add = (path, file) => {
    files.set(path, file);
    say(`${files.size} chosen: ${[...files.keys()].slice(0, 4).join(", ")}${files.size > 4 ? "…" : ""}`);
  };
  const walk = async (entry) => {
    if (entry.isFile) return add(entry.fullPath.slice(1), await new Promise((ok, no) => entry.file(ok, no)));
    const reader = entry.createReader();
    // A folder gives its entries a hundred at a time.
    for (let some; (some = await new Promise((ok, no) => reader.readEntries(ok, no))).length; ) {
      for (const each of some) await walk(each);
    }
  };
  let walking = Promise.resolve();

  upload.addEventListener("change", ({ target }) => {
    for (const file of target.files ?? []) add(file.webkitRelativePath || file.name, file);
  });
  upload.elements.case_id.addEventListener("input", () => (upload.elements.whose.value = "one"));
  document.addEventListener("dragover", (event) => (event.preventDefault(), zone.classList.add("over")));
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const read = (item, entry = item.webkitGetAsEntry(), file = item.getAsFile()) => (entry ? walk(entry) : add(file.name, file));
    walking = Promise.all([walking, ...dropped.map((item) => read(item))]);
  });

  upload.addEventListener("submit", async (event) => {
    event.preventDefault();
    await walking;
    const { bytes, files: most } = upload.dataset;
    if (files.size > most || [...files.values()].reduce((sum, file) => sum + file.size, 0) > bytes) {
      files.clear();
      return say(`That is too much at once. Choose up to ${bytes / 1e6} MB and ${most} files at a time.`);
    }
    const body = new FormData(upload);
    body.delete("files");
    for (const [path, file] of files) body.append("files", file, path);
    const bar = upload.querySelector("progress");
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
    request.onloadend = () => {
      if (request.status === 200) return location.assign(request.responseURL);
      [bar.hidden, event.submitter.disabled] = [true, false];
      const page = new DOMParser().parseFromString(request.responseText, "text/html");
      say((page.querySelector("[role=alert]") ?? page.body).textContent || "The files did not arrive. Try again.");
    };
    [bar.hidden, event.submitter.disabled] = [false, true];
    request.open("POST", upload.action);
    request.send(body);
  });
}
