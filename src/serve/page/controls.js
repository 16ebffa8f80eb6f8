/** A control for any row of the settings table. Each edit becomes text, which the server checks. */
import { box, button, clamp, element, iconButton, rounded, row } from "./dom.js";
import { follow } from "./gestures.js";

/**
 * @import { Link, Setting } from "./link.js"
 * @typedef {{element: HTMLElement, show: (text: string) => void}} Field
 */

const WIDEST_SLIDER = 1e5, LONGEST_BUTTONS = 42; // a span of numbers; the letters of all choices

/**
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function switchField(link, { name }) {
  const input = element("input", { type: "checkbox", ariaLabel: name });
  input.onchange = () => link.set(name, input.checked ? "on" : "off");
  return { element: box("field", input), show: (text) => input.checked = text === "on" };
}

/**
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function listField(link, { name, choices }) {
  const list = element("select", { ariaLabel: name }, ...choices.map((each) => new Option(each)));
  list.onchange = () => link.set(name, list.value);
  return { element: box("field", list), show: (text) => list.value = text };
}

/**
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function choiceField(link, setting) {
  const { name, choices } = setting;
  if (choices.length > 7 || choices.join("").length > LONGEST_BUTTONS) {
    return listField(link, setting);
  }
  const buttons = choices.map((each) => button(each, "", () => link.set(name, each)));
  return {
    element: box("field segments", ...buttons),
    show: (text) => buttons.forEach((each) => each.ariaPressed = `${each.textContent === text}`),
  };
}

/**
 * It keeps what is being typed, and goes back to the server's value if that refuses it.
 * @param {Link} link
 * @param {Setting} setting
 */
function textField(link, { name, hint }) {
  const input = element("input", { placeholder: hint, spellcheck: false, ariaLabel: name });
  let known = "", isTyping = false;
  input.oninput = () => isTyping = true;
  input.onblur = () => (isTyping = false, input.value = known);
  input.onchange = () => (link.set(name, input.value), input.blur());
  const show = (/** @type {string} */ text) => {
    known = text;
    if (!isTyping) input.value = text.replace(/-?\d+\.\d{6,}/g, (long) => `${rounded(+long, 6)}`);
  };
  return { element: box("field", input), show, input };
}

/**
 * A number to drag, or to click and type.
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function numberField(link, setting) {
  const { element: field, show, input } = textField(link, setting), { name, hint } = setting;
  const [low, high] = setting.limits, isSlider = high - low <= WIDEST_SLIDER;
  const power = low >= 0 && high - low > 8 ? 3 : 1; // which gives small values more of the way
  const shareOf = (/** @type {number} */ value) => ((value - low) / (high - low)) ** (1 / power);
  let value = NaN, start = NaN, moved = 0;
  const grip = box(isSlider ? "grip slider" : "grip");
  follow(grip, {
    press: () => (start = value, moved = 0),
    drag: (right) => {
      moved += right;
      const pace = hint === "DEGREES" ? 0.4 : Math.max(Math.abs(start), 0.1) / 150;
      const share = clamp(shareOf(start) + moved / grip.clientWidth, 0, 1);
      const exact = isSlider ? low + (high - low) * share ** power : start + moved * pace;
      const next = clamp(
        setting.kind === "integer" ? Math.round(exact) : rounded(exact, 3),
        low,
        high,
      );
      if (!isNaN(next)) link.stream({ do: "set", name, value: `${next}` });
    },
    release: () => moved ? link.send({ do: "end" }) : (input.focus(), input.select()),
  });
  field.append(grip);
  return {
    element: field,
    show: (text) => {
      show(text);
      value = Number(text);
      grip.style.setProperty("--share", `${shareOf(value) || 0}`);
    },
  };
}

/** @param {string} color which the server gives in digits, though a default may be a name */
function inDigits(color) {
  return { white: "#ffffff", black: "#000000" }[color] ?? color;
}

/**
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function colorField(link, setting) {
  const typed = textField(link, setting), picker = element("input", { type: "color" });
  picker.oninput = () => link.stream({ do: "set", name: setting.name, value: picker.value });
  picker.onchange = () => link.send({ do: "end" });
  typed.element.append(picker);
  return {
    element: typed.element,
    show: (text) => {
      typed.show(text);
      picker.value = inDigits(text).match(/^#\w{6}/)?.[0] ?? "#000000";
    },
  };
}

/**
 * A list of the names, beside a field for anything else.
 * @param {Link} link
 * @param {Setting} setting
 * @returns {Field}
 */
function nameOrTextField(link, setting) {
  const typed = textField(link, setting), list = listField(link, setting);
  typed.element.append(...list.element.children);
  return { element: typed.element, show: (text) => (typed.show(text), list.show(text)) };
}

/** @param {Setting} setting */
function fieldFor({ kind, count, reads, choices }) {
  if (kind === "switch") return switchField;
  if (kind === "choice") return choiceField;
  if (choices.length > 0) return nameOrTextField;
  if (kind === "color") return colorField;
  const isNumber = (kind === "number" || kind === "integer") && count === 1;
  return isNumber && !reads ? numberField : textField; // reading a file again is too slow for a drag
}

/**
 * @param {Link} link
 * @param {Setting} setting
 */
export function control(link, setting) {
  const { name, usual, kind } = setting, field = fieldFor(setting)(link, setting);
  const reset = iconButton("reset", `Back to ${usual}`, () => link.set(name, usual));
  const label = name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");
  const made = row(label, field.element, reset);
  made.title = `--${name}: ${setting.help}`;
  made.dataset.setting = name;
  link.onValue(name, (text) => {
    field.show(text);
    const isUsual = kind === "color" ? inDigits(text) === inDigits(usual) : text === usual;
    reset.hidden = isUsual || kind === "switch" || kind === "choice";
  });
  return made;
}
