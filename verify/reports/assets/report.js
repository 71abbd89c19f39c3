// The filters stand in the address's query and the claim in its fragment, so that a link and Back restore both.
const form = document.querySelector("form");
const fields = [...form.querySelectorAll("[name]")];
const claims = [...document.querySelectorAll("article")];
const searched = new Map();
let isTyping = false;

const plain = (text) => text.normalize("NFKC").toLowerCase();
const textsOf = (claim, selector) => [...claim.querySelectorAll(selector)].map((part) => part.textContent);

function matches(claim, { q, kind, verdict, tag }) {
  if ((kind && claim.dataset.kind !== kind) || (verdict && claim.dataset.verdict !== verdict)) return false;
  if (tag && !textsOf(claim, ".tag").includes(tag)) return false;
  if (q && !searched.has(claim)) {
    searched.set(claim, plain(textsOf(claim, "h4, .flag, .meta, .note, .printed, .glossed .gloss, p.show, .written").join(" ")));
  }
  // A number is read with the word before it, so that "theorem 1" finds neither Theorem 12 nor every 1.
  const phrases = plain(q).trim().split(/\s+(?!\d)/);
  return !q || phrases.every((phrase) => patternFor(phrase).test(searched.get(claim)));
}

function patternFor(phrase) {
  const literal = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "s?\\s+");
  return new RegExp(/\d$/.test(phrase) ? `${literal}(?!\\d)` : literal);
}

function linked() {
  const name = location.hash.slice(1);
  try {
    return document.getElementById(name) ?? document.getElementById(encodeURIComponent(decodeURIComponent(name)));
  } catch {
    return null; // not valid percent-encoding
  }
}

// What the address points at is shown whatever the filters say, with its erratum or mended form.
function applyFilters(target) {
  const wanted = Object.fromEntries(fields.map((field) => [field.name, field.value.trim() && field.value]));
  const kept = target?.closest(".pair") ?? target;
  let count = 0;
  for (const claim of claims) {
    const isMatch = matches(claim, wanted);
    count += isMatch;
    claim.hidden = !isMatch && !kept?.contains(claim);
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("article:not([hidden])");
  }
  document.querySelector("nav").hidden = Object.values(wanted).some(Boolean);
  form.querySelector("output").textContent = `${count} of ${claims.length}`;
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = query.get(field.name) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  isTyping = false;
  const target = linked();
  const wasHidden = target?.closest("[hidden]");
  applyFilters(target);
  if (wasHidden) target.scrollIntoView();
}

form.addEventListener("input", (event) => {
  const query = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  const address = new URL(location.href);
  Object.assign(address, { search: query, hash: "" });
  applyFilters(null);
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  // One search is one entry of the history, however many keys it took.
  const isSearch = event.target.name === "q";
  history[isSearch && isTyping ? "replaceState" : "pushState"](null, "", address);
  isTyping = isSearch;
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", readAddress);
addEventListener("hashchange", readAddress);
form.hidden = false;
readAddress();

// Where scripts run, what a `noscript` holds is text. It becomes elements when its fold is first opened.
function fill(fold) {
  const part = fold.open && fold.querySelector(":scope > noscript");
  if (part) part.outerHTML = part.textContent;
}
document.addEventListener("toggle", (event) => fill(event.target), true);

// On paper nothing can be unfolded. Routine steps are printed only where the reader has opened them.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not(.routine)")) {
    fold.open = true;
    fill(fold);
  }
});
