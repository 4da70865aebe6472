// The maps of ratios, flows and centres.
(() => {
  const BEND = 0.16;
  // A disc and a ring stay apart where a town is a centre of both kinds.
  const LOOKS = {
    residential: { weight: 0.5, fillOpacity: 0.35 },
    employment: { weight: 2.5, fillOpacity: 0 },
  };

  const markScale = () => commute.styled("--marks");

  // Tooltips come as columns: [name, a value for each zone, or null to leave the line out].
  function describeZones(frame, columns) {
    frame.describe = (zone) => zone === null ? null : commute.card(
      frame.base.names[zone],
      columns.map(([name, values]) => [name, values[zone]]).filter(([, value]) => value !== null));
  }

  commute.kinds.empty = () => {};

  commute.kinds.ratio = (frame, view) => {
    const paint = (mode) => frame.fillZones((zone) => view.colours[view.classes[mode][zone]]);
    frame.nameOf = (zone) => frame.base.names[zone];
    frame.caption = (zone) => view.captions[zone];
    frame.onChoice("mode", paint);
    describeZones(frame, view.tips);
    paint(view.mode);
  };

  // An arrow in pixels. It bends to its right, so that the two ways between zones lie apart.
  function arrow(from, to, width) {
    const chord = to.subtract(from);
    const length = Math.max(from.distanceTo(to), 1);
    const right = L.point(-chord.y, chord.x).divideBy(length);
    const at = (t, aside) => from.add(chord.multiplyBy(t))
      .add(right.multiplyBy(2 * BEND * length * t * (1 - t) + aside + width / 2));
    const gap = Math.min(0.14, 14 / length);
    const neck = 1 - gap - Math.min(0.35, (6 + 1.2 * width) / length);
    const shaft = Array.from({ length: 17 }, (_, i) => gap + ((neck - gap) * i) / 16);
    const barb = width * 0.85 + 2.5;
    return [
      ...shaft.map((t) => at(t, width / 2)),
      at(neck, barb), at(1 - gap, 0), at(neck, -barb),
      ...shaft.reverse().map((t) => at(t, -width / 2)),
    ];
  }

  commute.kinds.flows = (frame, view) => {
    const { map, base } = frame;
    const style = {
      renderer: L.svg({ pane: "marks" }),
      className: "flow", color: "#fff", weight: 0.6, fillColor: view.colour, smoothFactor: 0,
    };
    const marks = view.flows.map(({ strength, heading, rows }) => {
      const mark = L.polygon([], { ...style, fillOpacity: 0.35 + 0.6 * Math.sqrt(strength) });
      return frame.explain(mark, heading, rows).addTo(map);
    });
    const shape = () => view.flows.forEach(({ ends, width }, i) => {
      const [from, to] = ends.map((zone) => map.project(base.middles[zone]));
      marks[i].setLatLngs(arrow(from, to, width * markScale()).map((at) => map.unproject(at)));
    });
    map.on("moveend", shape);
    shape();
    describeZones(frame, view.tips);
  };

  commute.kinds.centres = (frame, view) => {
    const renderer = L.svg({ pane: "marks" });
    const marks = view.centres.map(({ at, kind, colour, heading, rows }) => {
      const style = { renderer, className: "centre", color: colour, ...LOOKS[kind] };
      return frame.explain(L.circleMarker(at, style), heading, rows);
    });
    const show = (mode) => marks.forEach((mark, i) => {
      mark.remove();
      if (mode === "both" || mode === view.centres[i].kind) mark.addTo(frame.map);
    });
    const size = () =>
      marks.forEach((mark, i) => mark.setRadius(view.centres[i].radius * markScale()));
    frame.map.on("moveend", size);
    size();
    frame.onChoice("mode", show);
    show(view.mode);
  };
})();
