// What every map has: zones, names, a tooltip, a legend, a view and optional tiles.

// A number that the style sheet sets for this size of screen or paper.
commute.styled = (name) => Number(getComputedStyle(document.body).getPropertyValue(name));

// A tooltip's content: a heading over rows of [name, value, aside].
commute.card = (heading, rows = []) => {
  const { element } = commute;
  const lines = rows.map(([name, value = "", aside]) => element("div", "line",
    element("span", "", name), " ", element("b", "", value, " ", element("small", "", aside || ""))));
  return element("div", "", element("strong", "", heading), ...lines);
};

// The rows of a tooltip, from columns of packing.pack_column.
commute.rows = (columns, row) => columns.map((column) =>
  [column.title, `${commute.text(column, row)} ${commute.ranks(column)[row] ? column.unit : ""}`, commute.interval(column, row)]);

commute.Frame = class {
  constructor(map, base, view) {
    Object.assign(this, { map, base, view, levels: [], pointed: null, pointer: null });
    this.figure = map.getContainer().closest(".map-figure") || document.body;
    this.core = view.core;
    // A kind of map replaces these: what it draws, a zone's tooltip, and the names on it.
    this.draw = () => {};
    this.describe = (zone) => zone === undefined ? null : commute.card(this.zones.names[zone]);
    this.label = (names) => this.labelDistricts(names);
    this.chosen = commute.choices(this.figure, (name) => {
      if (name !== "extent") return this.refresh(name);
      base.place = null;
      this.fit();
    });
    ["cells", "zones", "districts", "marks", "names"].forEach((name, order) => {
      map.createPane(name).style.zIndex = 410 + 10 * order;
    });
    Object.assign(map.options, { zoomSnap: 0, zoomDelta: 0.75, maxZoom: 17 });
    this.fit();
    this.zones = this.districts = this.level(0);
    this.districts.layer.addTo(map);
    this.lines = L.svg({ pane: "marks" });
    this.highlight = this.outline({ weight: 2.2 });
    this.names = L.layerGroup().addTo(map);
    this.addTooltip();
    this.addControls();
    if (base.tiles) this.addTiles();
    else if (!this.districts.grid) this.veilOutside();
    map.on("moveend", () => {
      // The maps of a page share the place to which the reader has moved.
      if (!this.fitting) base.place = { at: map.getCenter(), zoom: map.getZoom(), box: map.getBounds() };
      this.label(new commute.Names(map, this.names));
    });
  }

  fit() {
    const { map, base: { whole } } = this;
    const place = !this.view.is_fixed && this.base.place;
    this.fitting = true;
    map.invalidateSize({ pan: false });
    if (place && commute.onPaper) map.fitBounds(place.box, { animate: false });
    else if (place) map.setView(place.at, place.zoom, { animate: false });
    else {
      const bounds = this.chosen.extent === "whole" ? whole : this.core;
      map.fitBounds(bounds, { padding: [18, 18], maxZoom: 14, animate: false });
    }
    this.fitting = false;
  }

  // Shows what the reader has chosen, in the tooltip too. `changed` names the last choice.
  refresh(changed) {
    const zones = this.level(this.chosen.level || 0);
    if (zones !== this.zones) {
      this.districts.fill(() => null);
      if (this.zones !== this.districts) this.zones.layer.remove();
      (this.zones = zones).layer.addTo(this.map);
    }
    this.draw(this.chosen, changed);
    this.label(new commute.Names(this.map, this.names));
    this.showTip();
  }

  level(number) {
    const make = () => new commute.Zones(this.base.levels[number], Number(number) ? "zones" : "districts");
    return (this.levels[number] = this.levels[number] || make());
  }

  // A square's name is only a code, and helps nobody to find their way.
  labelDistricts(names) {
    if (!this.districts.grid) this.districts.label(names);
  }

  outline(style) {
    const options = { renderer: this.lines, color: "#1c2733", interactive: false, ...style };
    return L.polyline([], options).addTo(this.map);
  }

  retitle(title) {
    this.figure.querySelector(".title").textContent = title;
  }

  // Draws a scales.Legend.
  showLegend({ title, keys, is_ramp, note }) {
    const { element } = commute;
    const styled = (mark, { colour, size_px }) => {
      mark.style.cssText = `color:${colour};--full:${size_px}px`;
      return mark;
    };
    const isStep = (key) => is_ramp && key.shape === "swatch";
    const steps = keys.filter(isStep).map((key) => styled(element("i", "", element("span", "", key.text)), key));
    const others = keys.filter((key) => !isStep(key))
      .map((key) => element("span", "key", styled(element("i", key.shape), key), key.text));
    this.figure.querySelector("footer.legend").replaceChildren(
      element("b", "", title), element("span", "ramp", ...steps), ...others, element("small", "", note));
  }

  addControls() {
    const { map, base: { words } } = this;
    map.attributionControl.setPrefix(false);
    L.control.zoom({ zoomInTitle: words.zoom_in, zoomOutTitle: words.zoom_out }).addTo(map);
    const scale = L.control.scale({ imperial: false }).addTo(map);
    const bar = scale.getContainer().firstChild;
    const translate = () => (bar.textContent = bar.textContent.replace(/k?m$/, (unit) => words[unit]));
    map.on("move", translate);
    translate();
  }

  // The tiles are grey, and show through as ink does, so that colours stay those of the legend.
  addTiles() {
    const { url, credit } = this.base.tiles;
    this.map.getContainer().classList.add("tiled");
    L.tileLayer(url, { attribution: credit }).addTo(this.map);
  }

  // With no tiles, the districts are white land and all beyond them lies under a grey veil.
  veilOutside() {
    const world = [[-85, -360], [-85, 360], [85, 360], [85, -360]];
    L.polygon([world].concat(...this.districts.rings), {
      renderer: this.districts.renderer, className: "veil", interactive: false, smoothFactor: 0.5,
      stroke: false, fillColor: "#e7ebf0", fillOpacity: this.view.kind === "zones" ? 0.45 : 0.7,
    }).addTo(this.map).bringToBack();
  }

  // Gives a flow, a centre or a station a tooltip of its own, in place of its zone's.
  explain(mark, describe) {
    return mark
      .on("mouseover click", () => (this.pointed = describe))
      .on("mouseout remove", () => (this.pointed = null));
  }

  addTooltip() {
    this.tip = L.DomUtil.create("div", "leaflet-tooltip map-tip", this.map.getContainer());
    this.map.on("mousemove click mouseout movestart", (event) => {
      this.pointer = ["mousemove", "click"].includes(event.type) ? event : null;
      this.showTip();
    });
  }

  // The tooltip follows the pointer and stays inside the map, however narrow that is.
  showTip() {
    const { tip, pointer, pointed } = this;
    const zone = pointer && !pointed ? this.zones.at(pointer.latlng) : undefined;
    const card = pointer && (pointed ? pointed() : this.describe(zone, pointer.latlng));
    this.highlight.setLatLngs(zone === undefined ? [] : this.zones.rings[zone]);
    tip.hidden = !card;
    if (!card) return;
    tip.replaceChildren(card);
    const [{ x, y }, room] = [pointer.containerPoint, this.map.getSize()];
    const beside = (at, length, end) =>
      `${Math.max(0, at + 14 + length > end ? at - 14 - length : at + 14)}px`;
    tip.style.left = beside(x, tip.offsetWidth, room.x);
    tip.style.top = beside(y, tip.offsetHeight, room.y);
  }
};

// Draws a view on a Leaflet map as soon as the map has a size, which a hidden one has not.
commute.draw = (map, base, view) => {
  let frame = null, fitted = null;
  const container = map.getContainer();
  const resized = () => {
    const size = [container.clientWidth, container.clientHeight];
    const isNew = String(size) !== fitted;
    fitted = String(size);
    if (size.includes(0) || !isNew) return;
    if (frame) return frame.fit();
    frame = commute.maps[view.name] = new commute.Frame(map, base, view);
    commute.kinds[view.kind](frame, view);
    frame.refresh();
    resized(); // the legend may have taken room from the map
  };
  resized();
  new ResizeObserver(resized).observe(container);
  addEventListener("paper", resized);
};

// Draws views among a page's text. The wheel and one finger scroll the page, not the map.
commute.embed = (base, views) => {
  const options = { scrollWheelZoom: false, dragging: !L.Browser.mobile, zoomControl: false, trackResize: false };
  views.forEach((view) => commute.draw(L.map(`map-${view.name}`, options), base, view));
};

commute.kinds.empty = (frame, view) => frame.showLegend(view.legend);
