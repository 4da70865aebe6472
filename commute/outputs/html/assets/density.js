// People per km², as grid cells or as smoothed heat, for one layer or for the 24 hours.
(() => {
  const { unpack } = commute;
  const BIN_PX = 3;
  const HOUR_MS = 700;

  function unpackCells(packed) {
    const columns = packed.corners.map(unpack);
    const parents = unpack(packed.parents);
    return unpack(packed.sizes).map((size, i) => {
      const ring = [0, 2, 4, 6].map((corner) => {
        const along = (axis) =>
          (columns[axis][i] + (corner ? columns[corner + axis][i] : 0)) / commute.UNITS_PER_DEGREE;
        return L.latLng(along(1), along(0));
      });
      return { size, ring, parent: parents[i], bounds: L.latLngBounds(ring) };
    });
  }

  // Each cell of a layer, with the smaller ones that lie directly on it, largest first.
  function unpackLayer(cells, packed) {
    const [indexes, people, hectares] = packed.map(unpack);
    const own = new Map(indexes.map((index, i) =>
      [index, { ...cells[index], people: people[i], density: (100 * people[i]) / hectares[i], covers: [] }]));
    const beneath = ({ parent }) => parent >= 0 && (own.get(parent) || beneath(cells[parent]));
    for (const cell of own.values()) {
      const under = beneath(cell);
      if (under) under.covers.push(cell);
    }
    return [...own.values()];
  }

  // The bounds of the squares that make up what smaller cells leave of a cell.
  function uncovered({ ring, size, covers }) {
    if (!covers.length) return [L.latLngBounds(ring)];
    if (covers[0].size >= size) return [];
    const halfway = (a, b) => L.latLng((a.lat + b.lat) / 2, (a.lng + b.lng) / 2);
    return ring.flatMap((corner) => {
      const quarter = ring.map((other) => halfway(corner, other));
      const inside = covers.filter(({ bounds }) => commute.encloses([quarter], bounds.getCenter()));
      return uncovered({ ring: quarter, size: size / 2, covers: inside });
    });
  }

  // One shape for each size and class. Small cells come last, and so lie on top.
  function drawGrid(group, renderer, cells, { breaks, colours }) {
    const shapes = new Map();
    for (const { size, ring, density } of cells) {
      const fillColor = colours[breaks.filter((limit) => density >= limit).length];
      if (!shapes.has(size + fillColor)) shapes.set(size + fillColor, { fillColor, rings: [] });
      shapes.get(size + fillColor).rings.push([ring]);
    }
    group.clearLayers();
    const style = { renderer, stroke: false, fillOpacity: 1, interactive: false, smoothFactor: 0 };
    for (const { fillColor, rings } of shapes.values()) {
      L.polygon(rings, { ...style, fillColor, fillRule: "nonzero" }).addTo(group);
    }
  }

  // Spreads a cell over the bins of one axis, as a bell just wide enough to hide the squares.
  // Gives [bin, cover].
  function spread(from, to, bins) {
    const [middle, width] = [(from + to) / 2, to - from];
    const sigma = 0.5 * Math.max(width, 1);
    const height = width / (sigma * Math.sqrt(2 * Math.PI));
    const end = Math.min(bins, middle + 4 * sigma);
    const covers = [];
    for (let i = Math.max(0, Math.floor(middle - 4 * sigma)); i < end; i++) {
      covers.push([i, height * Math.exp(-(((i + 0.5 - middle) / sigma) ** 2) / 2)]);
    }
    return covers;
  }

  // The mean density in each bin of the screen, so that a large cell is a plain and not a peak.
  function binned(map, cells, columns, rows) {
    const bins = new Float32Array(columns * rows);
    const origin = map.getPixelBounds().min;
    const toBins = (corner) => map.project(corner).subtract(origin).divideBy(BIN_PX);
    for (const cell of cells) {
      for (const bounds of uncovered(cell)) {
        const [from, to] = [bounds.getNorthWest(), bounds.getSouthEast()].map(toBins);
        const across = spread(from.x, to.x, columns);
        for (const [y, height] of spread(from.y, to.y, rows)) {
          for (const [x, width] of across) bins[y * columns + x] += cell.density * height * width;
        }
      }
    }
    return bins;
  }

  // Gives [red, green, blue, opacity] for a density. It is the legend's colour in the middle of
  // each class and a blend between, and the lowest class fades away towards zero.
  function colourScale({ breaks, colours }) {
    const rgb = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
    const edges = [breaks[0] / 2, ...breaks, 2 * breaks[breaks.length - 1]];
    const middles = colours.map((_, i) => Math.sqrt(edges[i] * edges[i + 1]));
    return (density) => {
      const above = middles.findIndex((middle) => middle > density);
      if (above < 0) return [...rgb[rgb.length - 1], 255];
      if (above === 0) return [...rgb[0], (255 * density) / middles[0]];
      const t = Math.log(density / middles[above - 1]) / Math.log(middles[above] / middles[above - 1]);
      return [...rgb[above - 1].map((from, i) => from + t * (rgb[above][i] - from)), 255];
    };
  }

  // One pixel of the canvas for each bin, which the browser stretches smoothly over the map.
  // folium's heat layer rescales and pales its colours, so they could not follow a legend.
  function drawHeat(map, overlay, cells, colourOf) {
    const size = map.getSize().divideBy(BIN_PX).ceil();
    const image = new ImageData(size.x, size.y);
    binned(map, cells, size.x, size.y).forEach((density, bin) => {
      if (density) image.data.set(colourOf(density), 4 * bin);
    });
    const canvas = Object.assign(overlay.getElement(), { width: size.x, height: size.y });
    canvas.getContext("2d").putImageData(image, 0, 0);
    const corners = [[0, 0], size.multiplyBy(BIN_PX)];
    overlay.setBounds(L.latLngBounds(corners.map((at) => map.containerPointToLatLng(at))));
  }

  function addPlayer({ figure, chosen }) {
    const button = figure.querySelector(".play");
    let timer = null;
    const advance = () => chosen.set("hour", (Number(chosen.hour) + 1) % 24);
    button.addEventListener("click", () => {
      timer = timer ? clearInterval(timer) : setInterval(advance, HOUR_MS);
      button.setAttribute("aria-pressed", Boolean(timer));
    });
  }

  commute.kinds.density = (frame, view) => {
    const { map, base, figure, chosen } = frame;
    const { words } = base;
    base.allCells = base.allCells || unpackCells(base.cells);
    const renderer = L.canvas({ pane: "cells" });
    const grid = L.layerGroup().addTo(map);
    const options = { pane: "cells", className: "heat" };
    const heat = L.svgOverlay(document.createElement("canvas"), base.whole, options).addTo(map);
    const colourOf = colourScale(view);
    const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
    const written = (number) => number.toLocaleString("en", number < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
    let cells = [];

    const smooth = () => drawHeat(map, heat, chosen.mode === "heat" ? cells : [], colourOf);
    map.on("moveend", smooth);
    frame.draw = ({ layer, hour, mode }) => {
      cells = unpackLayer(base.allCells, view.layers[layer || hour || 0]);
      if (hour) figure.querySelector("output").value = `${clock(hour)}–${clock(Number(hour) + 1)}`;
      frame.showLegend({ ...view.legend, note: words[`${mode}_legend`] });
      drawGrid(grid, renderer, mode === "grid" ? cells : [], view);
      smooth();
    };
    frame.describe = (zone, point) => {
      const cell = cells.filter(({ bounds, ring }) =>
        bounds.contains(point) && commute.encloses([ring], point)).pop();
      if (!cell && zone === undefined) return null;
      const rows = cell && [
        [view.legend.title, written(cell.density)],
        [words.cell_people, written(cell.people)],
        [words.cell, cell.size < 1000 ? `${cell.size} ${words.m}` : `${cell.size / 1000} ${words.km}`],
      ];
      return commute.card(zone === undefined ? words.outside : frame.zones.names[zone], rows);
    };
    if (chosen.hour) addPlayer(frame);
    if (view.stations) commute.addStations(frame, view.stations);
  };
})();
