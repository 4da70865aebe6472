// What the maps and the tables share: packed data, elements, and the reader's choices.
// Users' text reaches the page as text nodes alone.
const commute = { kinds: {}, maps: {} };
document.documentElement.classList.add("scripted");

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

// Each row's place among the texts of packing.pack_texts, which rise with their values.
commute.ranks = (packed) => (packed.unpacked = packed.unpacked || commute.unpack(packed.ranks));
commute.text = (packed, row) => packed.texts[commute.ranks(packed)[row]];

// As Figures.interval: a column's 95% interval in a row, or "".
commute.interval = ({ ends = [], dash }, row) => {
  const texts = ends.filter((end) => commute.ranks(end)[row]).map((end) => commute.text(end, row));
  return new Set(texts).size === 2 ? texts.join(dash) : "";
};

commute.element = (tag, className, ...children) => {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
};

// Follows the controls in an element. The object given back always holds the value of each, and
// its `set` changes one as the reader would. `changed` is told the name of the control.
commute.choices = (root, changed) => {
  const controls = new Map([...root.querySelectorAll("[data-choice]")].map((c) => [c.dataset.choice, c]));
  const chosen = {
    set(name, value) {
      const control = controls.get(name);
      control.value = value;
      for (const button of control.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", button.value === value);
      }
      changed(name);
    },
  };
  for (const [name, control] of controls) {
    const pressed = control.querySelector("[aria-pressed=true]");
    if (pressed) control.value = pressed.value;
    Object.defineProperty(chosen, name, { get: () => control.value });
    control.addEventListener("input", () => changed(name));
    for (const button of control.querySelectorAll("button")) {
      button.addEventListener("click", () => chosen.set(name, button.value));
    }
  }
  return chosen;
};

// A printer lays the page out before any observer could answer, so take paper's size first.
commute.onPaper = false;
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    commute.onPaper = document.documentElement.classList.toggle("on-paper", event === "beforeprint");
    dispatchEvent(new Event("paper"));
  });
}
