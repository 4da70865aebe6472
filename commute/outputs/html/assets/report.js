// The report's own controls: the choice of map and of table, sorting, searching and printing.
(() => {
  const { element, ranks, text } = commute;

  // Of a box's panels, shows the one whose data-* attributes are the reader's choices.
  commute.switches = (box) => {
    const [switches, panels] = [box.querySelector(".switches"), [...box.querySelectorAll(".panel")]];
    const fits = (panel, wanted) =>
      Object.entries(panel.dataset).every(([name, value]) => (wanted[name] || chosen[name] || value) === value);
    const show = () => {
      panels.forEach((panel) => panel.classList.toggle("off", !fits(panel, {})));
      for (const button of switches.querySelectorAll("button")) {
        const wanted = { [button.parentNode.dataset.choice]: button.value };
        button.disabled = !panels.some((panel) => fits(panel, wanted));
      }
    };
    const chosen = commute.choices(switches, show);
    show();
  };

  // The same cell as that of table_parts.html.
  function cell(column, row) {
    const [words, interval] = [text(column, row), commute.interval(column, row)];
    if (column.flags) return element("td", "text", element("span", `flag ${text(column.flags, row)}`, words));
    return element("td", column.look, words, " ", element("small", "", interval));
  }

  // The page holds a table's first rows. The rest come from the data that the maps use too.
  commute.table = (id, { level, columns: names, order }) => {
    const [box, { base }] = [document.getElementById(id), commute];
    const [zones, figures] = [base.levels[level].names, base.figures[level].columns];
    const columns = names.map((name) => figures[name]);
    const [body, search, more, tally] = ["tbody", "input", ".more", ".tally"].map((s) => box.querySelector(s));
    const rows = commute.unpack(order);
    const folded = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    let most = body.rows.length;

    const show = () => {
      const wanted = folded(search ? search.value.trim() : "");
      const found = rows.filter((row) => folded(zones[row]).includes(wanted));
      const shown = found.slice(0, most);
      body.replaceChildren(...shown.map((row) => element("tr", "",
        Object.assign(element("th", "", zones[row]), { scope: "row" }), ...columns.map((column) => cell(column, row)))));
      if (!search) return;
      more.hidden = shown.length === found.length;
      tally.querySelector("b").textContent = shown.length.toLocaleString("en");
    };
    if (search) {
      search.addEventListener("input", show);
      more.addEventListener("click", () => {
        most = Infinity;
        show();
      });
    }

    const byName = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
    const headings = [...box.querySelectorAll("thead th")];
    headings.forEach((heading, number) => heading.querySelector("button").addEventListener("click", () => {
      // Names start from A, and figures from the largest. What is hidden always comes last.
      const was = heading.getAttribute("aria-sort");
      const sign = was ? (was === "ascending" ? -1 : 1) : number ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rank = number && ranks(columns[number - 1]);
      rows.sort((a, b) => rank ? !rank[a] - !rank[b] || sign * (rank[a] - rank[b]) : sign * byName(zones[a], zones[b]));
      show();
    }));
  };

  // Paper cannot be unfolded.
  let folds = [];
  addEventListener("paper", () => {
    if (commute.onPaper) folds = folds.concat(...document.querySelectorAll("details:not([open])"));
    folds.forEach((fold) => (fold.open = commute.onPaper));
    if (!commute.onPaper) folds = [];
  });
})();
