const search = document.querySelector("input[type=search]");
const sections = [...document.querySelectorAll("section.filtered")].map((section) => ({
  section,
  choice: section.querySelector("select"),
  items: [...section.querySelectorAll(".item")].map((node) => ({ node, text: node.textContent.toLowerCase() })),
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  document.body.classList.toggle("searching", words.length > 0);
  for (const { section, choice, items } of sections) {
    for (const { node, text } of items) {
      const hasStatus = !choice.value || node.dataset.status === choice.value;
      node.hidden = !(hasStatus && words.every((word) => text.includes(word)));
    }
    const shown = items.filter(({ node }) => !node.hidden).length;
    section.querySelector("output").textContent = shown === items.length ? shown : `${shown} of ${items.length}`;
  }
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches(".item")) return;
  if (target.hidden) {
    for (const control of [search, ...sections.map(({ choice }) => choice)]) control.value = "";
    filter();
  }
  target.querySelector("details").open = true;
}

document.addEventListener("input", filter);
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
filter();
reveal(location.hash);
