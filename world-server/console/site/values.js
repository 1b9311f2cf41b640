// Properties as text: the JSON that `world-admin` prints and takes.

/** @type {(value: Value) => string} */
export function show(value) {
  if (value.float !== undefined) return String(value.float).replace(/^-?\d+$/, "$&.0");
  if (value.string !== undefined) return JSON.stringify(value.string);
  if (value.entity !== undefined) return `{"$entity": "${value.entity}"}`;
  if (value.bytes) return `{"$bytes": "${btoa(String.fromCharCode(...value.bytes))}"}`;
  if (value.list) return `[${value.list.items.map(show).join(", ")}]`;
  if (!value.map) return String(value.int ?? value.bool ?? null);
  const entries = Object.entries(value.map.entries);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}: ${show(item)}`).join(", ")}}`;
}

/** A number keeps its digits, since 12 and 12.0 differ, and a double cannot hold every integer. */
class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** @type {(text: string) => Value} */
export function parse(text) {
  /** @type {(key: string, json: unknown, context?: {source?: string}) => unknown} */
  const revive = (_, json, context) =>
    typeof json === "number" ? new Digits(context?.source ?? String(json)) : json;
  try {
    return read(JSON.parse(text, revive));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(`that is not JSON, such as 12, true, "text" or [1, 2]: ${error.message}`);
  }
}

/** @type {(json: any) => Value} */
function read(json) {
  if (json === null) return {};
  if (typeof json === "boolean") return { bool: json };
  if (typeof json === "string") return { string: json };
  if (Array.isArray(json)) return { list: { items: json.map(read) } };
  if (json instanceof Digits) {
    if (!/^-?\d+$/.test(json.text)) return { float: Number(json.text) };
    if (BigInt.asIntN(64, BigInt(json.text)) === BigInt(json.text)) return { int: json.text };
    throw new Error(`${json.text} is too large for an integer; write ${json.text}.0 for a float`);
  }
  if ("$entity" in json) return { entity: parseId(String(json.$entity?.text ?? json.$entity)) };
  if ("$bytes" in json) {
    return { bytes: Uint8Array.from(atob(json.$bytes), (it) => it.charCodeAt(0)) };
  }
  const entries = Object.entries(json).map(([key, item]) => [key, read(item)]);
  return { map: { entries: Object.fromEntries(entries) } };
}

/** The merge patch that turns `old` into `wanted`. @type {(old: Value | undefined, wanted: Value) => Value} */
export function replacing(old, wanted) {
  if (!old?.map || !wanted.map) return wanted;
  const [before, after] = [old.map.entries, wanted.map.entries];
  const removed = Object.keys(before).map((key) => [key, {}]);
  const kept = Object.entries(after).map(([key, item]) => [key, replacing(before[key], item)]);
  return { map: { entries: Object.fromEntries([...removed, ...kept]) } };
}

/** @type {(text: string) => Id} */
export function parseId(text) {
  const id = text.trim().replace(/^#/, "");
  if (/^\d{1,19}$/.test(id)) return id;
  throw new Error(`an entity's id is a whole number, not "${text}"`);
}

/** @type {(text: string) => Vec3} */
export function parseVector(text) {
  const numbers = text.split(",").map((it) => (it.trim() ? Number(it) : NaN));
  if (numbers.length !== 3 || !numbers.every(Number.isFinite)) {
    throw new Error("a position is x, y, z, such as 10, 0, -4.5");
  }
  return { x: numbers[0], y: numbers[1], z: numbers[2] };
}

/** @type {(vector: Vec3) => string} */
export const showVector = ({ x, y, z }) => [x, y, z].map((it) => +it.toFixed(2)).join(", ");
