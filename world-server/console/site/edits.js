// The dialogs that create, move and delete entities.

import { call } from "./api.js";
import { ask, field, h, menu, notify } from "./dom.js";
import { labelOf, select, tell } from "./session.js";
import { parse, parseId, parseVector, showVector } from "./values.js";

let lastType = "thing";

/** @param {Id} parent @param {Vec3} [pos] */
export async function askToCreate(parent, pos) {
  const { types } = await call("ListTypes", {});
  const names = types.map((it) => it.name).filter((name) => name !== "world");
  const type = menu(
    names.map((name) => [name, name]),
    {},
    lastType,
  );
  const place = h("input", { value: pos && showVector(pos), placeholder: "x, y, z" });
  const props = h("input", { placeholder: '{"name": "Old Oak"}', class: "code" });
  const fields = [field("Type", type), field("Position", place), field("Properties", props)];
  ask(`Create in #${parent}`, "Create", fields, async () => {
    const entries = parse(props.value.trim() || "{}").map?.entries;
    if (!entries) throw new Error('properties are a JSON object, such as {"name": "Old Oak"}');
    const pos = place.value.trim() ? parseVector(place.value) : undefined;
    const made = await call("Create", { type: type.value, parent, pos, props: entries });
    lastType = type.value;
    select(made.id);
    tell("changed");
  });
}

/** @param {Outline} entity */
export function askToMove(entity) {
  const before = entity.pos ? showVector(entity.pos) : "";
  const place = h("input", { value: before, placeholder: "x, y, z" });
  const parent = h("input", { value: entity.parent });
  const fields = [field("Position", place), field("Parent", parent)];
  ask(`Move ${labelOf(entity)}`, "Move", fields, async () => {
    const pos = place.value.trim() && place.value !== before ? parseVector(place.value) : undefined;
    select((await call("Move", { id: entity.id, to: parseId(parent.value), pos })).id);
    tell("changed");
  });
}

/** @param {Outline} entity */
export function askToDelete(entity) {
  const contents = entity.children === "0" ? "" : " What it holds drops into its parent.";
  const warning = h("p", {}, `This cannot be undone.${contents}`);
  ask(`Delete ${labelOf(entity)} #${entity.id}?`, "Delete", [warning], async () => {
    await call("Delete", { id: entity.id });
    notify(`Deleted ${labelOf(entity)}.`);
    select(undefined);
    tell("changed");
  });
}
