const filters = document.getElementById("filters");
const claims = [...document.querySelectorAll("article")];

function applyFilters() {
  const verdict = document.getElementById("verdict").value;
  const tag = document.getElementById("tag").value;
  for (const claim of claims) {
    const wrongVerdict = verdict !== "" && claim.dataset.verdict !== verdict;
    const wrongTag = tag !== "" && !claim.dataset.tags.split(" ").includes(tag);
    claim.hidden = wrongVerdict || wrongTag;
  }
  const shown = claims.filter((claim) => !claim.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${claims.length} shown`;
}

filters.hidden = false;
filters.addEventListener("change", applyFilters);
applyFilters();

// A link must reach its claim even when a filter hides it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && document.querySelector(link.hash).hidden) {
    filters.reset();
    applyFilters();
  }
});

// On paper nothing can be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
