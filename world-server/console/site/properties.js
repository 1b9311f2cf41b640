// The property editor.

import { call } from "./api.js";
import { button, form, h, refill } from "./dom.js";
import { changing, session, tell } from "./session.js";
import { parse, replacing, show } from "./values.js";

export function propertyEditor() {
  /** @type {Entity | undefined} */
  let entity;
  const rows = h("div", { class: "properties" });
  const name = h("input", { placeholder: "name", "aria-label": "New property", required: true });
  const text = h("input", { placeholder: "value", "aria-label": "Its value", required: true });

  /** @type {(name: string, value: Value) => Promise<void>} */
  const write = async (name, value) => {
    if (!entity) return;
    await call("Set", { id: entity.id, patch: { [name]: replacing(entity.props[name], value) } });
    tell("changed");
  };
  const add = async () => {
    const isJson = /^\s*([[{"]|(-?\d[\d.eE+-]*|true|false|null)\s*$)/.test(text.value);
    await write(name.value.trim(), isJson ? parse(text.value) : { string: text.value });
    adder.reset();
    name.focus();
  };
  const adder = form(add, { class: "row" }, name, text, h("button", changing(), "Add"));

  /** @type {(name: string, value: Value) => HTMLElement} */
  const row = (name, value) => {
    // One line of text is edited as it is, and all else as JSON.
    const isText = value.string !== undefined && !/\p{Cc}/u.test(value.string);
    /** @type {HTMLInputElement} */
    const input = h("input", {
      value: isText ? value.string : show(value),
      class: isText ? "" : "code",
      readonly: !session.mayChange,
      spellcheck: "false",
      "aria-label": name,
      "data-key": `value ${name}`,
      onkeydown: (event) => event.key === "Escape" && (input.value = input.defaultValue),
    });
    const save = async () => {
      if (input.value === input.defaultValue) return;
      await write(name, isText ? { string: input.value } : parse(input.value));
      input.defaultValue = input.value;
    };
    const remove = button("×", () => write(name, {}), {
      class: "link",
      title: "Remove it, or go back to the type's default",
      "aria-label": `Remove ${name}`,
      "data-key": `remove ${name}`,
      ...changing(),
    });
    return form(save, {}, h("bdi", { title: name }, name), input, remove);
  };

  return {
    element: h("div", { class: "stack" }, h("h3", {}, "Properties · Enter saves"), rows, adder),
    /** @param {Entity} now */
    show(now) {
      const focused = document.activeElement;
      const isEditing =
        focused instanceof HTMLInputElement &&
        rows.contains(focused) &&
        focused.value !== focused.defaultValue;
      const isSame = entity?.id === now.id;
      entity = now;
      if (isEditing && isSame) return;
      const props = Object.entries(now.props).sort(([a], [b]) => a.localeCompare(b));
      refill(rows, [now.id, props], () => props.map(([name, value]) => row(name, value)));
    },
  };
}
