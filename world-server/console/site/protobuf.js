// Protobuf, driven by the server's own descriptors, so that the console needs no generated code.

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {number} number
 * @property {number} type
 * @property {string} [typeName]
 * @property {boolean} [repeated]
 * @property {boolean} [optional] It has no default.
 * @property {boolean} [map]
 *
 * @typedef {Map<string, Field[]>} Schema Fields, by the full name of their message.
 * @typedef {Record<string, any>} Message
 * @typedef {{path: string, input: string, output: string}} Method
 */

const [DOUBLE, FLOAT, UINT64, INT32, FIXED64, BOOL, STRING] = [1, 2, 4, 5, 6, 8, 9];
const [MESSAGE, BYTES, SINT64] = [11, 12, 18];
const [VARINT, EIGHT_BYTES, DELIMITED, FOUR_BYTES] = [0, 1, 2, 5];
const REPEATED = 3;
const [utf8In, utf8Out] = [new TextDecoder("utf-8", { ignoreBOM: true }), new TextEncoder()];

/** @type {(name: string, number: number, type?: number) => Field} */
const one = (name, number, type = STRING) => ({ name, number, type, optional: true });
/** @type {(name: string, number: number, typeName: string) => Field} */
const many = (name, number, typeName) => ({
  name,
  number,
  type: MESSAGE,
  typeName,
  repeated: true,
});

/** As much of descriptor.proto as it takes to read the rest. @type {Schema} */
const DESCRIPTORS = new Map([
  ["Set", [many("files", 1, "File")]],
  ["File", [one("package", 2), many("messages", 4, "Message"), many("services", 6, "Service")]],
  ["Message", [one("name", 1), many("fields", 2, "Field"), many("maps", 3, "Message")]],
  ["Service", [one("name", 1), many("methods", 2, "Method")]],
  ["Method", [one("name", 1), one("input", 2), one("output", 3)]],
  [
    "Field",
    [
      one("name", 1),
      one("number", 3, INT32),
      one("label", 4, INT32),
      one("type", 5, INT32),
      one("typeName", 6),
      one("oneof", 9, INT32),
    ],
  ],
]);

/** Reads a FileDescriptorSet. @param {Uint8Array} bytes */
export function readDescriptors(bytes) {
  /** @type {Schema} */
  const schema = new Map();
  /** @type {Map<string, Method>} */
  const methods = new Map();
  /** @type {(scope: string, message: Message) => void} */
  const add = (scope, message) => {
    const name = `${scope}.${message.name}`;
    /** @type {(field: Message) => Field} */
    const read = (field) => ({
      name: field.name.replace(/_(.)/g, (/** @type {string} */ it) => it[1].toUpperCase()),
      number: field.number,
      type: field.type,
      typeName: field.typeName,
      repeated: field.label === REPEATED,
      optional: field.oneof !== undefined,
      map: field.type === MESSAGE && field.typeName.startsWith(`${name}.`),
    });
    schema.set(name, message.fields.map(read));
    for (const entry of message.maps) add(name, entry);
  };
  for (const file of decode(DESCRIPTORS, "Set", bytes).files) {
    for (const message of file.messages) add(`.${file.package}`, message);
    for (const service of file.services) {
      for (const { name, input, output } of service.methods) {
        methods.set(name, { path: `${file.package}.${service.name}/${name}`, input, output });
      }
    }
  }
  return { schema, methods };
}

/** @type {(schema: Schema, typeName: string, bytes: Uint8Array) => Message} */
export function decode(schema, typeName, bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const varint = () => {
    let [value, scale] = [0, 1];
    for (; bytes[at] & 128; scale *= 128) value += (bytes[at++] & 127) * scale;
    return value + bytes[at++] * scale;
  };
  const long = () => {
    let [value, shift] = [0n, 0n];
    for (; bytes[at] & 128; shift += 7n) value |= BigInt(bytes[at++] & 127) << shift;
    return value | (BigInt(bytes[at++]) << shift);
  };
  /** Steps over so many bytes, and returns where they start. @param {number} length */
  const skip = (length) => (at += length) - length;

  /** @type {(field: Field) => unknown} */
  const value = ({ type, typeName }) => {
    if (type === FLOAT) return view.getFloat32(skip(4), true);
    if (type === DOUBLE) return view.getFloat64(skip(8), true);
    if (type === FIXED64) return String(view.getBigUint64(skip(8), true));
    if (type === UINT64) return String(long());
    if (type === SINT64) {
      const zigzag = long();
      return String((zigzag >> 1n) ^ -(zigzag & 1n));
    }
    const number = varint();
    if (type === MESSAGE) return message(typeName ?? "", at + number);
    if (type === STRING) return utf8In.decode(bytes.subarray(skip(number), at));
    if (type === BYTES) return bytes.subarray(skip(number), at);
    return type === BOOL ? number !== 0 : number;
  };

  /** @type {(typeName: string, end: number) => Message} */
  const message = (typeName, end) => {
    const fields = schema.get(typeName) ?? [];
    /** @type {Message} */
    const read = {};
    for (const field of fields) read[field.name] = absent(field);
    while (at < end) {
      const key = varint();
      const [wire, field] = [key & 7, fields.find((it) => it.number === key >> 3)];
      if (!field) {
        if (wire === VARINT) varint();
        else skip(wire === DELIMITED ? varint() : wire === FOUR_BYTES ? 4 : 8);
      } else if (field.map) {
        const entry = /** @type {Message} */ (value(field));
        read[field.name][entry.key] = entry.value ?? {};
      } else if (wire === DELIMITED && wireOf(field.type) !== DELIMITED) {
        for (const last = varint() + at; at < last;) read[field.name].push(value(field));
      } else if (field.repeated) read[field.name].push(value(field));
      else read[field.name] = value(field);
    }
    return read;
  };
  return message(typeName, bytes.length);
}

/** @type {(schema: Schema, typeName: string, message: Message) => Uint8Array} */
export function encode(schema, typeName, message) {
  /** @type {number[]} */
  const bytes = [];
  const varint = (/** @type {bigint} */ value) => {
    for (; value > 127n; value >>= 7n) bytes.push(Number(value & 127n) | 128);
    bytes.push(Number(value));
  };
  /** @type {(field: Field, value: any) => void} */
  const write = ({ number, type, typeName }, value) => {
    varint(BigInt((number << 3) | wireOf(type)));
    if (wireOf(type) === DELIMITED) {
      if (type === MESSAGE) value = encode(schema, typeName ?? "", value);
      if (type === STRING) value = utf8Out.encode(value);
      varint(BigInt(value.length));
      for (const byte of value) bytes.push(byte);
    } else if (type === FLOAT || type === DOUBLE) {
      const view = new DataView(new ArrayBuffer(type === FLOAT ? 4 : 8));
      view[type === FLOAT ? "setFloat32" : "setFloat64"](0, value, true);
      bytes.push(...new Uint8Array(view.buffer));
    } else {
      const whole = BigInt(value);
      varint(BigInt.asUintN(64, type === SINT64 ? (whole << 1n) ^ (whole >> 63n) : whole));
    }
  };
  for (const field of schema.get(typeName) ?? []) {
    const given = message[field.name];
    if (given === undefined) continue;
    if (field.map) for (const [key, value] of Object.entries(given)) write(field, { key, value });
    else for (const value of field.repeated ? given : [given]) write(field, value);
  }
  return Uint8Array.from(bytes);
}

/** @param {number} type */
function wireOf(type) {
  if (type === STRING || type === BYTES || type === MESSAGE) return DELIMITED;
  return type === FLOAT ? FOUR_BYTES : type === DOUBLE || type === FIXED64 ? EIGHT_BYTES : VARINT;
}

/** What a field is when it is not sent. @param {Field} field */
function absent({ type, repeated, optional, map }) {
  // With no prototype, since a property may have any name.
  if (repeated) return map ? Object.create(null) : [];
  if (optional || type === MESSAGE) return undefined;
  if (type === STRING || type === BYTES) return type === STRING ? "" : new Uint8Array();
  return type === BOOL ? false : type === UINT64 || type === SINT64 ? "0" : 0;
}
