// Tickwire's client for browsers. docs/browser.md describes it.

export { Refusal } from "./calls.js";
export { Client } from "./client.js";
export { connect } from "./connection.js";
export { decode } from "./decode.js";
export { encode } from "./encode.js";
export { loadGame, runProgram } from "./wasm.js";
