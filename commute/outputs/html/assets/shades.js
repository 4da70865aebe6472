// The maps that shade zones: by an indicator, or by their share of an area's commuters.
(() => {
  const { card, rows, text, unpack } = commute;

  // Among small zones, the districts' names are what tells the reader where they are.
  function labelWith(frame, captionOf) {
    frame.label = (names) => {
      if (frame.zones !== frame.districts && !frame.zones.few) frame.labelDistricts(names);
      frame.zones.label(names, captionOf);
    };
  }

  commute.kinds.zones = (frame, view) => {
    const { base } = frame;
    const core = frame.outline({ weight: 2.6, className: "core" });
    frame.draw = ({ level = 0, indicator = view.tips[0] }, changed) => {
      const { columns, layers } = base.figures[level];
      for (const option of frame.figure.querySelectorAll("[data-choice=indicator] option")) {
        option.disabled = !layers[option.value];
      }
      if (!layers[indicator]) return frame.chosen.set("indicator", view.tips[0]);
      const { classes, legend, shows_core, tips = view.tips } = layers[indicator];
      const figure = columns[indicator];
      if (changed === "indicator") frame.retitle(figure.title);
      frame.zones.fill((zone) => legend.keys[classes[zone]].colour);
      core.setLatLngs(shows_core ? commute.outlines(base.core)[0] : []);
      frame.showLegend(legend);
      labelWith(frame, (zone) => commute.ranks(figure)[zone] ? text(figure, zone) : "");
      frame.describe = (zone) => {
        if (zone === undefined) return null;
        const lines = [...new Set([indicator, ...tips])].flatMap((name) => {
          const flag = columns[name].flag && text(columns[columns[name].flag], zone);
          const doubt = flag && flag.includes(base.words.mark) ? base.words.unsure : "";
          return [...rows([columns[name]], zone), ...(flag ? [["", flag, doubt]] : [])];
        });
        return card(frame.zones.names[zone], lines);
      };
    };
  };

  commute.kinds.catchments = (frame, view) => {
    const { map, base } = frame;
    const rings = commute.outlines(view.outlines);
    const middles = commute.points(view.middles);
    const [areas, sides, levels, zones] = view.keys.map(unpack);
    const own = frame.outline({ weight: 3, className: "area" });
    const style = { renderer: frame.lines, color: "#1c2733", weight: 1.4, dashArray: "8 6", fill: false };
    const reach = L.circle(middles[0], { ...style, radius: 1, interactive: false, className: "reach" });
    frame.draw = ({ area, side, level = 0 }, changed) => {
      if (changed === "area") frame.chosen.set("extent", "core");
      const reaches = view.reaches[area];
      frame.figure.querySelectorAll("[data-choice=side] button").forEach((button, i) => (button.disabled = !reaches[i]));
      if (!reaches[side]) return frame.chosen.set("side", "0");
      const rowOf = new Map();
      zones.forEach((zone, row) => {
        if (areas[row] == area && sides[row] == side && levels[row] == level) rowOf.set(zone, row);
      });
      const { reach_km, note } = reaches[side];
      const legend = view.legends[side][level];
      frame.zones.fill((zone) => rowOf.has(zone) ? legend.keys[view.classes[rowOf.get(zone)]].colour : null);
      frame.showLegend({ ...legend, note });
      own.setLatLngs(rings[area]);
      if (reach_km) reach.setLatLng(middles[area]).setRadius(1000 * reach_km).addTo(map);
      else reach.remove();
      labelWith(frame, (zone) => rowOf.has(zone) ? text(view.columns[0], rowOf.get(zone)) : "");
      frame.describe = (zone) => zone === undefined ? null :
        card(frame.zones.names[zone], rowOf.has(zone) ? rows(view.columns, rowOf.get(zone)) : [[base.words.no_flow]]);
      frame.core = reach_km ? middles[area].toBounds(2400 * reach_km).extend(own.getBounds()) : view.core;
      frame.fit();
    };
    // A dot for each place picks it. The areas come first, and lie on top.
    [...frame.figure.querySelectorAll("[data-choice=area] option")].reverse().forEach(({ value, text: name, parentNode }) => {
      const look = { renderer: frame.lines, className: "place", radius: 4.5, color: "#fff", weight: 1, fillOpacity: 1 };
      const dot = L.circleMarker(middles[value], { ...look, fillColor: view.colour }).addTo(map);
      frame.explain(dot, () => card(name, [[parentNode.label]])).on("click", () => frame.chosen.set("area", value));
    });
  };
})();
