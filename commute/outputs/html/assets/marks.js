// Marks that keep their size at every zoom: flows, centres and stations.
(() => {
  const BEND = 0.16;
  const { card, rows, unpack } = commute;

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

  // Homes are the left half of a disc and jobs the right, so neither ever covers the other.
  function halfDisc(middle, radius, side) {
    return Array.from({ length: 25 }, (_, i) => (Math.PI * i) / 24)
      .map((angle) => middle.add([side * (1 + radius * Math.sin(angle)), radius * Math.cos(angle)]));
  }

  // Gives a function that replaces the marks. Each has its `style`, its tooltip from `describe`,
  // and from `shape` its outline in pixels at the present zoom.
  function markLayer(frame) {
    const { map } = frame;
    const layer = L.layerGroup().addTo(map);
    let drawn = [];
    const reshape = () => {
      const scale = commute.styled("--marks");
      drawn.forEach(([polygon, shape]) => polygon.setLatLngs(shape(scale).map((at) => map.unproject(at))));
    };
    map.on("moveend", reshape);
    return (marks) => {
      layer.clearLayers();
      drawn = marks.map(({ style, describe, shape }) => {
        const options = { renderer: frame.lines, color: "#fff", weight: 0.7, smoothFactor: 0, ...style };
        return [frame.explain(L.polygon([], options), describe).addTo(layer), shape];
      });
      reshape();
    };
  }

  commute.kinds.flows = (frame, view) => {
    const show = markLayer(frame);
    frame.draw = ({ level = 0 }) => {
      const { names, middles } = frame.zones;
      const flows = view.levels[level];
      const [homes, works] = [flows.homes, flows.works].map(unpack);
      show(flows.widths.map((width, i) => ({
        style: { className: "flow", fillColor: view.colour, fillOpacity: flows.opacities[i] },
        describe: () => card(`${names[homes[i]]} → ${names[works[i]]}`, rows(flows.columns, i)),
        shape: (scale) => arrow(frame.map.project(middles[homes[i]]), frame.map.project(middles[works[i]]), width * scale),
      })).reverse());
      frame.describe = (zone) => zone === undefined ? null : card(names[zone], rows(flows.zone_columns, zone));
      frame.retitle(flows.title);
      frame.showLegend(flows.legend);
    };
  };

  commute.kinds.centres = (frame, view) => {
    const { map } = frame;
    const show = markLayer(frame);
    const points = commute.points(view.points);
    let centres = [];
    frame.draw = ({ kind }) => {
      centres = view.centres.map((centre, i) => ({ ...centre, i, side: centre.kind === "employment" ? 1 : -1 }))
        .filter((centre) => kind === "both" || kind === centre.kind);
      show(centres.map(({ i, name, kind, side, colour, radius }) => ({
        style: { className: "centre", fillColor: colour, fillOpacity: 0.7 },
        describe: () => card(name, [[view.kinds[kind]], ...rows(view.columns.filter((c) => commute.ranks(c)[i]), i)]),
        shape: (scale) => halfDisc(map.project(points[i]), radius * scale, side),
      })));
      frame.showLegend(view.legend);
    };
    frame.label = (names) => centres.forEach(({ i, name, kind, side, radius }) => {
      const middle = map.latLngToContainerPoint(points[i]);
      const [reach, half] = [radius * commute.styled("--marks"), names.widthOf(name) / 2];
      const spots = [[side * (reach + half), 0], [side * half, -reach - 7], [side * half, reach + 7]];
      names.add(name, spots.map((offset) => middle.add(offset)), `minor ${kind}`);
    });
  };

  commute.addStations = (frame, { points, marks }) => {
    const circles = commute.points(points).map((at, i) => {
      const { name, rows, colour, planned } = marks[i];
      const look = planned ? { color: colour, fillColor: "#fff", weight: 1.5 } : { color: "#fff", fillColor: colour, weight: 0.7 };
      const circle = L.circleMarker(at, { renderer: frame.lines, className: "station", fillOpacity: 1, ...look });
      return frame.explain(circle, () => card(name, rows)).addTo(frame.map);
    });
    const size = () => circles.forEach((circle) => circle.setRadius(1 + 2.5 * commute.styled("--marks")));
    frame.map.on("moveend", size);
    size();
  };
})();
