// People per km², as grid cells or as smoothed heat, for one frame or for the 24 hours.
(() => {
  const { unpack } = commute;
  const BIN_PX = 6; // even, so that the middle of a bin is a whole pixel
  const BLOBS_PER_PIXEL = 3; // of the heat script's blobs, when they stand a bin apart
  const HOUR_MS = 700;

  // The heat script reads its canvas back on each redraw, which browsers want to be told first.
  const { simpleheat } = window;
  window.simpleheat = (canvas) => {
    canvas.getContext("2d", { willReadFrequently: true });
    return simpleheat(canvas);
  };

  function unpackCells(packed) {
    const columns = packed.corners.map(unpack);
    return unpack(packed.sizes).map((size, i) => {
      const ring = [0, 2, 4, 6].map((corner) => {
        const along = (axis) =>
          (columns[axis][i] + (corner ? columns[corner + axis][i] : 0)) / commute.UNITS_PER_DEGREE;
        return L.latLng(along(1), along(0));
      });
      return { size, ring, bounds: L.latLngBounds(ring) };
    });
  }

  // The inverse of shapes._three_digits.
  function fromThreeDigits(code) {
    const exponent = Math.floor(code / 900);
    return Number(`${code - exponent * 900 + 100}e${exponent}`);
  }

  function unpackFrame(cells, [indexes, codes]) {
    const densities = unpack(codes).map(fromThreeDigits);
    return unpack(indexes).map((index, i) => ({ ...cells[index], density: densities[i] }));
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

  // Spreads a cell over the bins of one axis, as a tent twice its width. Gives [bin, cover].
  function spread(from, to, bins) {
    const [middle, width] = [(from + to) / 2, to - from];
    const upTo = (edge) => {
      const t = Math.max(-1, Math.min(1, (edge - middle) / width));
      return width * t * (1 - Math.abs(t) / 2);
    };
    const covers = [];
    for (let i = Math.max(0, Math.floor(middle - width)); i < Math.min(bins, middle + width); i++) {
      covers.push([i, upTo(i + 1) - upTo(i)]);
    }
    return covers;
  }

  // The mean density in each bin of the screen, so that a large cell is a plain and not a peak.
  function binned(map, cells, columns, rows) {
    const bins = new Float32Array(columns * rows);
    const origin = map.getPixelBounds().min;
    const toBins = (corner) => map.project(corner).subtract(origin).divideBy(BIN_PX);
    for (const { bounds, density } of cells) {
      const [from, to] = [bounds.getNorthWest(), bounds.getSouthEast()].map(toBins);
      const across = spread(from.x, to.x, columns);
      for (const [y, height] of spread(from.y, to.y, rows)) {
        for (const [x, width] of across) bins[y * columns + x] += density * height * width;
      }
    }
    return bins;
  }

  // The heat script rescales to its heaviest screen cell, but never below 1. With one point of
  // under 1 in each, it keeps the legend's scale at every zoom and hour.
  function heatPoints(map, cells, { breaks, colours }) {
    const { x: columns, y: rows } = map.getSize().divideBy(BIN_PX).ceil();
    const classWidth = Math.log(breaks[breaks.length - 1] / breaks[0]) / (breaks.length - 1);
    const points = [];
    binned(map, cells, columns, rows).forEach((density, bin) => {
      if (!density) return;
      const along = (1 + Math.log(density / breaks[0]) / classWidth) / colours.length;
      const level = Math.min(Math.max(along, 0.05), 0.999);
      const middle = L.point((bin % columns) + 0.5, Math.floor(bin / columns) + 0.5);
      const { lat, lng } = map.containerPointToLatLng(middle.multiplyBy(BIN_PX));
      points.push([lat, lng, 1 - (1 - level) ** (1 / BLOBS_PER_PIXEL)]);
    });
    return points;
  }

  function addPlayer(figure, show) {
    const slider = figure.querySelector("input[type=range]");
    const button = figure.querySelector(".play");
    let timer = null;
    const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
    const moved = () => {
      const hour = slider.valueAsNumber;
      figure.querySelector("output").value = `${clock(hour)}–${clock(hour + 1)}`;
      show(hour);
    };
    const advance = () => {
      slider.value = (slider.valueAsNumber + 1) % 24;
      moved();
    };
    slider.addEventListener("input", moved);
    button.addEventListener("click", () => {
      timer = timer ? clearInterval(timer) : setInterval(advance, HOUR_MS);
      button.setAttribute("aria-pressed", Boolean(timer));
    });
    moved();
  }

  commute.kinds.density = (frame, view) => {
    const { map, base, figure } = frame;
    const allCells = unpackCells(view.cells);
    const renderer = L.canvas({ pane: "cells" });
    const grid = L.layerGroup().addTo(map);
    const gradient = {};
    view.colours.forEach((colour, i) => (gradient[(i + 0.5) / view.colours.length] = colour));
    const heat = L.heatLayer([], {
      pane: "cells", radius: BIN_PX, blur: BIN_PX, minOpacity: 0.001, gradient,
    });
    let [cells, mode] = [[], view.mode];

    const smooth = () => mode === "heat" && heat.setLatLngs(heatPoints(map, cells, view));
    const redraw = () => {
      figure.dataset.mode = mode;
      heat.remove();
      drawGrid(grid, renderer, mode === "grid" ? cells : [], view);
      if (smooth()) heat.addTo(map);
    };
    const show = (index) => {
      cells = unpackFrame(allCells, view.cells.frames[index]);
      redraw();
    };
    map.on("moveend", smooth); // before the heat layer listens, so that it draws the new points
    if (base.tiles) map.getPane("cells").style.opacity = 0.7;
    frame.onChoice("mode", (chosen) => {
      mode = chosen;
      redraw();
    });
    frame.describe = (zone, point) => {
      const cell = cells.filter(({ bounds, ring }) =>
        bounds.contains(point) && commute.encloses([ring], point)).pop();
      if (!cell && zone === null) return null;
      const rows = cell && [
        [view.words.density, cell.density.toLocaleString("en", { maximumSignificantDigits: 3 })],
        [view.words.cell, cell.size < 1000 ? `${cell.size} m` : `${cell.size / 1000} km`],
      ];
      return commute.card(zone === null ? view.words.outside : base.names[zone], rows);
    };
    if (view.cells.frames.length > 1) addPlayer(figure, show);
    else show(0);
  };
})();
