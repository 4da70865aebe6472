// What every map has: zones, their names, a tooltip, an opening view and optional tiles.
// Users' text reaches the page through textContent alone.
const commute = { kinds: {}, maps: {} };

commute.UNITS_PER_DEGREE = 1e5;
commute.MAX_SVG_ZONES = 400;
commute.NUDGES_PX = [[0, 0], [0, -8], [0, 8], [-12, 0], [12, 0], [12, 10], [-12, -10], [-12, 10]];
commute.PROBE_PX = 36;

// The inverse of packing.pack.
commute.unpack = (text) => {
  const numbers = [];
  let total = 0, step = 0, scale = 1;
  for (let i = 0; i < text.length; i++) {
    const bits = text.charCodeAt(i) - 63;
    step += (bits % 32) * scale;
    scale *= 32;
    if (bits < 32) {
      numbers.push((total += step % 2 ? -(step + 1) / 2 : step / 2));
      step = 0;
      scale = 1;
    }
  }
  return numbers;
};

commute.element = (tag, className, ...children) => {
  const element = L.DomUtil.create(tag, className);
  element.append(...children);
  return element;
};

// A number that the style sheet sets for this size of screen or paper.
commute.styled = (name) => Number(getComputedStyle(document.body).getPropertyValue(name));

// A tooltip's content: a heading over rows of [name, value].
commute.card = (heading, rows = []) => {
  const { element } = commute;
  const lines = rows.map(([name, value]) =>
    element("div", "line", element("span", "", name), " ", element("b", "", value)));
  return element("div", "", element("strong", "", heading), ...lines);
};

commute.outlines = (packed) => {
  const [lon, lat] = [packed.lon, packed.lat].map(commute.unpack);
  let vertex = 0, ring = 0;
  const next = () =>
    L.latLng(lat[vertex] / commute.UNITS_PER_DEGREE, lon[vertex++] / commute.UNITS_PER_DEGREE);
  const rings = commute.unpack(packed.lengths).map((length) => Array.from({ length }, next));
  return commute.unpack(packed.rings).map((count) => rings.slice(ring, (ring += count)));
};

// A point is inside when a line from it to the east crosses the rings an odd number of times.
commute.encloses = (rings, { lat, lng }) => {
  const crosses = (a, b) => a.lat > lat !== b.lat > lat &&
    lng < a.lng + ((lat - a.lat) * (b.lng - a.lng)) / (b.lat - a.lat);
  const crossings = (ring) => ring.filter((a, i) => crosses(a, ring[(i + 1) % ring.length])).length;
  return rings.reduce((sum, ring) => sum + crossings(ring), 0) % 2 === 1;
};

commute.Frame = class {
  constructor(map, base, view) {
    Object.assign(this, { map, base, view });
    this.figure = map.getContainer().closest(".map-figure") || document.body;
    this.figure.dataset.mode = view.mode; // chooses the legend, and so the room left for the map
    this.extent = view.extent;
    this.pointed = null;
    // A kind of map replaces these: a zone's tooltip, its name and the line under that.
    this.nameOf = (zone) => base.grid ? "" : base.names[zone]; // a square's name is only a code
    this.describe = (zone) => zone === null ? null : commute.card(base.names[zone]);
    this.caption = () => "";
    ["cells", "zones", "marks", "names"].forEach((name, order) => {
      map.createPane(name).style.zIndex = 410 + 10 * order;
    });
    Object.assign(map.options, { zoomSnap: 0, zoomDelta: 0.75, maxZoom: 17 });
    this.fit();
    this.addZones();
    if (!base.tiles && !base.grid) this.veilOutside();
    this.addTooltip();
    this.names = L.layerGroup().addTo(map);
    map.on("moveend", () => this.placeNames());
    L.control.scale({ imperial: false }).addTo(map);
    map.attributionControl.setPrefix("Leaflet");
    this.onChoice("extent", (name) => {
      this.extent = name;
      this.fit();
    });
  }

  fit() {
    this.map.invalidateSize({ pan: false });
    const bounds = this.extent === "whole" ? this.base.whole : this.view.core;
    this.map.fitBounds(bounds, { padding: [18, 18], maxZoom: 14, animate: false });
  }

  // Calls back with the value of the pressed button of a group.
  onChoice(group, chosen) {
    const buttons = [...this.figure.querySelectorAll(`[data-choice=${group}] button`)];
    for (const button of buttons) {
      button.addEventListener("click", () => {
        buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
        chosen(button.value);
      });
    }
  }

  addZones() {
    const { base, map } = this;
    const many = base.names.length > commute.MAX_SVG_ZONES;
    base.rings = base.rings || commute.outlines(base.outlines);
    const style = {
      renderer: (many ? L.canvas : L.svg)({ pane: "zones" }),
      className: "zone",
      color: "#46505c",
      weight: many ? 0.4 : 1,
      opacity: many || base.grid ? 0.35 : 0.8,
      fillColor: "#fff",
      fillOpacity: 0,
      smoothFactor: 0.5,
    };
    this.zones = base.rings.map((rings) => L.polygon(rings, style).addTo(map));
    this.highlight = L.polyline([], {
      renderer: L.svg({ pane: "names" }), color: "#1c2733", weight: 2.2, interactive: false,
    }).addTo(map);
  }

  holds(zone, point) {
    return this.zones[zone].getBounds().contains(point) &&
      commute.encloses(this.base.rings[zone], point);
  }

  // Leaflet's canvas skips quick moves of the pointer, and would leave the wrong zone's figures.
  zoneAt(point) {
    const zone = this.zones.findIndex((_, i) => this.holds(i, point));
    return zone < 0 ? null : zone;
  }

  // With no tiles, the zones are white land and all beyond them lies under a grey veil.
  veilOutside() {
    const world = [[-85, -360], [-85, 360], [85, 360], [85, -360]];
    L.polygon([world].concat(...this.base.rings), {
      renderer: this.zones[0].options.renderer,
      className: "veil", stroke: false, fillColor: "#e7ebf0", fillOpacity: 0.7, smoothFactor: 0.5,
      interactive: false,
    }).addTo(this.map).bringToBack();
  }

  fillZones(colourOf) {
    const fillOpacity = this.base.tiles ? 0.65 : 1;
    this.zones.forEach((shape, zone) => shape.setStyle({ fillColor: colourOf(zone), fillOpacity }));
  }

  // Gives a flow or a centre a tooltip of its own, in place of its zone's.
  explain(mark, heading, rows) {
    return mark
      .on("mouseover click", () => (this.pointed = commute.card(heading, rows)))
      .on("mouseout", () => (this.pointed = null));
  }

  // The tooltip follows the pointer and stays inside the map, however narrow that is.
  addTooltip() {
    const { map } = this;
    const tip = L.DomUtil.create("div", "leaflet-tooltip map-tip", map.getContainer());
    tip.hidden = true;
    map.on("mouseout movestart", () => {
      tip.hidden = true;
      this.highlight.setLatLngs([]);
    });
    map.on("mousemove click", ({ latlng, containerPoint: { x, y } }) => {
      const zone = this.pointed ? null : this.zoneAt(latlng);
      const card = this.pointed || this.describe(zone, latlng);
      this.highlight.setLatLngs(zone === null ? [] : this.base.rings[zone]);
      tip.hidden = !card;
      if (!card) return;
      tip.textContent = "";
      tip.append(card);
      const room = map.getSize();
      const beside = (at, length, end) =>
        `${Math.max(0, at + 14 + length > end ? at - 14 - length : at + 14)}px`;
      tip.style.left = beside(x, tip.offsetWidth, room.x);
      tip.style.top = beside(y, tip.offsetHeight, room.y);
    });
  }

  // Where a zone's name may stand: near its middle or, if that is out of view, in what shows of it.
  spotsFor(zone, screen) {
    const { base, map } = this;
    const middle = map.latLngToContainerPoint(base.middles[zone]);
    const spots = commute.NUDGES_PX.map((nudge) => middle.add(nudge));
    if (!base.few || screen.pad(-0.03).contains(middle)) return spots;
    const inside = [];
    for (let x = commute.PROBE_PX; x < screen.max.x; x += commute.PROBE_PX) {
      for (let y = commute.PROBE_PX; y < screen.max.y; y += commute.PROBE_PX) {
        if (this.holds(zone, map.containerPointToLatLng([x, y]))) inside.push(L.point(x, y));
      }
    }
    if (inside.length < 6) return spots;
    const mean = inside.reduce((sum, point) => sum.add(point)).divideBy(inside.length);
    return inside.sort((a, b) => a.distanceTo(mean) - b.distanceTo(mean));
  }

  // Names the zones in view, most people first, then adds the captions that still have room.
  // What has none waits for a closer zoom.
  placeNames() {
    const { base, map } = this;
    const em = commute.styled("--name-px");
    const screen = L.bounds([0, 0], map.getSize());
    const { y: foot } = screen.max;
    const taken = [L.bounds([0, 0], [46, 78]), L.bounds([0, foot - 28], [110, foot])]; // controls
    const claim = (middles, half) => {
      const spot = middles.map((point) => L.bounds(point.subtract(half), point.add(half)))
        .find((bounds) => screen.contains(bounds) && !taken.some((old) => old.overlaps(bounds)));
      if (spot) taken.push(spot);
      return spot && spot.getCenter();
    };
    const widthOf = (text) => em * [...text].reduce((sum, c) => sum + (c > "\u2e7f" ? 1 : 0.6), 0.5);
    const placed = [];
    for (const zone of base.busiest) {
      const name = this.nameOf(zone);
      const box = this.zones[zone].getBounds();
      const span = map.project(box.getNorthEast()).x - map.project(box.getSouthWest()).x;
      const leastSpan = base.grid ? 0.9 : base.few ? 0.4 : 1.6;
      if (!name || span < leastSpan * widthOf(name)) continue;
      const point = claim(this.spotsFor(zone, screen), [widthOf(name) / 2, 0.6 * em]);
      if (point) placed.push([zone, point, span]);
    }
    this.names.clearLayers();
    for (const [zone, point, span] of placed) {
      const caption = this.caption(zone);
      const html = commute.element("div", base.few && !base.grid ? "" : "minor", this.nameOf(zone));
      const width = 0.5 * em * caption.length;
      if (caption && span > 0.8 * width && claim([point.add([0, 1.15 * em])], [width / 2, em / 2])) {
        html.append(commute.element("small", "", caption));
      }
      const icon = L.divIcon({ html, className: "zone-name", iconSize: [0, 0] });
      const options = { icon, pane: "names", interactive: false, keyboard: false };
      L.marker(map.containerPointToLatLng(point), options).addTo(this.names);
    }
  }
};

// Draws a view on a Leaflet map as soon as the map has a size, which a hidden frame has not.
commute.draw = (map, base, view) => {
  let frame = null, fitted = null;
  const container = map.getContainer();
  const resized = () => {
    const size = [container.clientWidth, container.clientHeight];
    if (size.includes(0) || String(size) === fitted) return;
    fitted = String(size);
    if (frame) frame.fit();
    else {
      frame = commute.maps[view.name] = new commute.Frame(map, base, view);
      commute.kinds[view.kind](frame, view);
      frame.placeNames();
      if (base.tiles) L.tileLayer(base.tiles.url, { attribution: base.tiles.credit }).addTo(map);
    }
  };
  resized();
  new ResizeObserver(resized).observe(container);
  // A printer lays the page out before an observer could answer, so take paper's size first.
  for (const event of ["beforeprint", "afterprint"]) {
    addEventListener(event, () => {
      document.documentElement.classList.toggle("on-paper", event === "beforeprint");
      resized();
    });
  }
};

// Draws views among a page's text.
commute.embed = (base, views) => {
  // The wheel and one finger scroll the page, not the map.
  const options = { scrollWheelZoom: false, dragging: !L.Browser.mobile };
  views.forEach((view) => commute.draw(L.map(`map-${view.name}`, options), base, view));
};
