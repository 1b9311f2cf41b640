// Calls the server over gRPC-web. The token is sent by hand and is no cookie, so no other page can
// have the browser send it.

import { decode, encode, readDescriptors } from "./protobuf.js";

export const [NOT_FOUND, DENIED, UNAVAILABLE, UNAUTHENTICATED] = [5, 7, 14, 16];
const TOKEN = "demesne-token";
const HEAD_BYTES = 5;

/** A call that the server refused, or that did not reach it. */
export class Refusal extends Error {
  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

const descriptors = await fetch("console/descriptors.bin");
const { schema, methods } = readDescriptors(new Uint8Array(await descriptors.arrayBuffer()));

/** The zone that the page is about, if its address names one. */
export const zone = new URLSearchParams(location.search).get("zone") ?? undefined;

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** It is kept for as long as the tab. @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
}

/** @type {<M extends keyof Methods>(name: M, request: Methods[M][0], about?: string) => Promise<Methods[M][1]>} */
export async function call(name, request, about) {
  const answers = await stream(name, request, about);
  if (answers.length === 0) throw new Refusal(UNAVAILABLE, "the server gave no answer");
  return answers[0];
}

/** @type {<M extends keyof Methods>(name: M, request: Methods[M][0], about?: string) => Promise<Methods[M][1][]>} */
export async function stream(name, request, about = zone) {
  const method = methods.get(name);
  if (!method) throw new Error(`the server has no call ${name}; reload this page`);
  const message = encode(schema, method.input, request);
  const body = new Uint8Array(HEAD_BYTES + message.length);
  new DataView(body.buffer).setUint32(1, message.length);
  body.set(message, HEAD_BYTES);

  const { headers, bytes } = await post(method.path, body, about);
  /** @type {any[]} */
  const answers = [];
  for (let at = 0; at + HEAD_BYTES <= bytes.length;) {
    const end = at + HEAD_BYTES + new DataView(bytes.buffer).getUint32(at + 1);
    const frame = bytes.subarray(at + HEAD_BYTES, end);
    if (bytes[at] === 0) answers.push(decode(schema, method.output, frame));
    else readTrailers(frame, headers);
    at = end;
  }
  const code = Number(headers.get("grpc-status") ?? UNAVAILABLE);
  if (code === 0) return answers;
  throw new Refusal(
    code,
    decodeURIComponent(headers.get("grpc-message") ?? "the call was cut off"),
  );
}

/** @param {string} path @param {Uint8Array<ArrayBuffer>} body @param {string} [about] */
async function post(path, body, about) {
  const headers = {
    "content-type": "application/grpc-web+proto",
    authorization: `Bearer ${sessionStorage.getItem(TOKEN) ?? ""}`,
    // A misspelt name at the login must not become an account.
    "demesne-no-registration": "1",
    ...(about && { "demesne-zone": encodeURIComponent(about) }),
  };
  try {
    const response = await fetch(path, { method: "POST", headers, body });
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { headers: new Headers(response.headers), bytes };
  } catch {
    throw new Refusal(UNAVAILABLE, "the server does not answer");
  }
}

/** @param {Uint8Array} frame @param {Headers} headers */
function readTrailers(frame, headers) {
  for (const line of new TextDecoder().decode(frame).split("\r\n")) {
    const colon = line.indexOf(":");
    if (colon > 0) headers.set(line.slice(0, colon), line.slice(colon + 1));
  }
}
