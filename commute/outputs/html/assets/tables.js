// The report's tables sort by any column, and a long one can be searched.
document.querySelectorAll(".zone-table").forEach((box) => {
  const body = box.querySelector("tbody");
  const rows = [...body.rows];
  const search = box.querySelector("input");
  const more = box.querySelector(".more");
  let shown = rows.filter((row) => !row.hidden).length;

  const filter = () => {
    if (!search) return;
    const wanted = search.value.trim().toLowerCase();
    let found = 0;
    for (const row of rows) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted) || ++found > shown;
    }
    more.hidden = found <= shown;
  };
  if (search) {
    search.addEventListener("input", filter);
    more.addEventListener("click", () => {
      shown = Infinity;
      filter();
    });
  }

  const headings = [...box.querySelectorAll("thead tr:last-child th")];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[column].firstChild.textContent;
    const number = (row) => parseFloat(text(row).replace(/[,<>]/g, ""));
    rows.sort(heading.classList.contains("text")
      ? (a, b) => sign * text(a).localeCompare(text(b), document.documentElement.lang)
      : (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0);
    rows.forEach((row) => body.append(row));
    filter();
  }));
});
