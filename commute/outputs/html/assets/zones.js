// The zones of one level as shapes, and the names that stand on a map.
(() => {
  const MAX_SVG_ZONES = 400;
  const NUDGES_PX = [[0, 0], [0, -8], [0, 8], [-12, 0], [12, 0], [12, 10], [-12, -10], [-12, 10]];
  const PROBE_PX = 36;
  commute.UNITS_PER_DEGREE = 1e5;

  commute.points = (packed) => {
    const [lon, lat] = [packed.lon, packed.lat].map(commute.unpack);
    return lon.map((_, i) => L.latLng(lat[i] / commute.UNITS_PER_DEGREE, lon[i] / commute.UNITS_PER_DEGREE));
  };

  // The rings of each shape of shapes.pack_outlines.
  commute.outlines = (packed) => {
    const cut = (items, counts, at = 0) => commute.unpack(counts).map((n) => items.slice(at, (at += n)));
    return (packed.shapes = packed.shapes || cut(cut(commute.points(packed), packed.lengths), packed.rings));
  };

  // A point is inside when a line from it to the east crosses the rings an odd number of times.
  commute.encloses = (rings, { lat, lng }) => {
    const crosses = (a, b) => a.lat > lat !== b.lat > lat &&
      lng < a.lng + ((lat - a.lat) * (b.lng - a.lng)) / (b.lat - a.lat);
    const crossings = (ring) => ring.filter((a, i) => crosses(a, ring[(i + 1) % ring.length])).length;
    return rings.reduce((sum, ring) => sum + crossings(ring), 0) % 2 === 1;
  };

  commute.Zones = class {
    constructor(level, pane) {
      Object.assign(this, level);
      this.rings = commute.outlines(level.outlines);
      this.middles = commute.points(level.middles);
      this.busiest = commute.unpack(level.busiest);
      const many = this.names.length > MAX_SVG_ZONES;
      const isBold = this.few || this.overlap;
      this.renderer = (many ? L.canvas : L.svg)({ pane });
      this.shapes = this.rings.map((rings) => L.polygon(rings, {
        renderer: this.renderer, className: "zone", interactive: false, smoothFactor: 0.5,
        color: "#46505c", weight: isBold ? 1 : 0.4, opacity: isBold && !this.grid ? 0.8 : 0.4,
        fillOpacity: 0,
      }));
      // Areas may overlap, so the smallest lie on top.
      const sizes = this.shapes.map((shape) => shape.getBounds()).map((box) =>
        box.isValid() ? (box.getEast() - box.getWest()) * (box.getNorth() - box.getSouth()) : 0);
      this.smallestFirst = [...sizes.keys()].filter((zone) => sizes[zone]).sort((a, b) => sizes[a] - sizes[b]);
      this.layer = L.layerGroup(this.smallestFirst.map((zone) => this.shapes[zone]).reverse());
    }

    holds(zone, point) {
      return this.shapes[zone].getBounds().contains(point) && commute.encloses(this.rings[zone], point);
    }

    // Leaflet's canvas skips quick moves of the pointer, and would leave the wrong zone's figures.
    at(point) {
      return this.smallestFirst.find((zone) => this.holds(zone, point));
    }

    fill(colourOf) {
      this.shapes.forEach((shape, zone) => {
        const fillColor = colourOf(zone);
        shape.setStyle({ fillColor, fillOpacity: fillColor ? 1 : 0 });
      });
    }

    // Where a name may stand: near its zone's middle or, if that is out of view, in what shows of it.
    // An area is small, so its name stands under it.
    spots(zone, map, screen) {
      const box = this.shapes[zone].getBounds();
      if (this.overlap) return [map.latLngToContainerPoint([box.getSouth(), box.getCenter().lng]).add([0, 9])];
      const middle = map.latLngToContainerPoint(this.middles[zone]);
      const spots = NUDGES_PX.map((nudge) => middle.add(nudge));
      if (!this.few || screen.pad(-0.03).contains(middle)) return spots;
      const inside = [];
      for (let x = PROBE_PX; x < screen.max.x; x += PROBE_PX) {
        for (let y = PROBE_PX; y < screen.max.y; y += PROBE_PX) {
          if (this.holds(zone, map.containerPointToLatLng([x, y]))) inside.push(L.point(x, y));
        }
      }
      if (inside.length < 6) return spots;
      const mean = inside.reduce((sum, point) => sum.add(point)).divideBy(inside.length);
      return inside.sort((a, b) => a.distanceTo(mean) - b.distanceTo(mean));
    }

    // Names the zones in view, most people first, then adds the captions that still have room.
    // What has none waits for a closer zoom.
    label(names, captionOf) {
      const { map } = names;
      const view = map.getBounds();
      const leastSpan = this.overlap ? 0 : this.grid ? 0.9 : this.few ? 0.4 : 1.6;
      const placed = [];
      for (const zone of this.busiest) {
        const box = this.shapes[zone].getBounds();
        if (!box.isValid() || !view.intersects(box)) continue;
        const span = map.project(box.getNorthEast()).x - map.project(box.getSouthWest()).x;
        if (span < leastSpan * names.widthOf(this.names[zone])) continue;
        const look = this.few && !this.grid ? "" : "minor";
        placed.push([zone, names.add(this.names[zone], this.spots(zone, map, names.screen), look)]);
      }
      for (const [zone, name] of placed) if (name && captionOf) names.caption(name, captionOf(zone));
    }
  };

  // The names on a map at one view. Each takes the first of its spots that is still free.
  commute.Names = class {
    constructor(map, layer) {
      Object.assign(this, { map, layer: layer.clearLayers(), em: commute.styled("--name-px") });
      this.screen = L.bounds([0, 0], map.getSize());
      const foot = this.screen.max.y;
      this.taken = [L.bounds([0, 0], [46, 78]), L.bounds([0, foot - 28], [110, foot])]; // controls
    }

    widthOf(text) {
      return this.em * [...text].reduce((sum, c) => sum + (c > "\u2e7f" ? 1 : 0.6), 0.5);
    }

    claim(text, middles) {
      const half = [this.widthOf(text) / 2, 0.57 * this.em];
      const spot = middles.map((point) => L.bounds(point.subtract(half), point.add(half)))
        .find((box) => this.screen.contains(box) && !this.taken.some((old) => old.overlaps(box)));
      if (spot) this.taken.push(spot);
      return spot && spot.getCenter();
    }

    add(text, spots, look) {
      const point = this.claim(text, spots);
      if (!point) return null;
      const html = commute.element("div", look, text);
      const icon = L.divIcon({ html, className: "zone-name", iconSize: [0, 0] });
      const options = { icon, pane: "names", interactive: false, keyboard: false };
      L.marker(this.map.containerPointToLatLng(point), options).addTo(this.layer);
      return { point, html };
    }

    caption({ point, html }, text) {
      if (text && this.claim(text, [point.add([0, 1.15 * this.em])])) {
        html.append(commute.element("small", "", text));
      }
    }
  };
})();
