// node_modules/@noble/hashes/_u64.js
var fromNumH = (n) => n / 2 ** 32 | 0;
var fromNumL = (n) => n >>> 0;
function setU64FromNum(view, byteOffset, n, isLE) {
  const h = fromNumH(n);
  const l = fromNumL(n);
  view.setUint32(byteOffset, isLE ? l : h, isLE);
  view.setUint32(byteOffset + 4, isLE ? h : l, isLE);
}

// node_modules/@noble/hashes/utils.js
function isBytes(a) {
  return a instanceof Uint8Array || ArrayBuffer.isView(a) && a.constructor.name === "Uint8Array" && "BYTES_PER_ELEMENT" in a && a.BYTES_PER_ELEMENT === 1;
}
var atitle = (title) => title ? `"${title}" ` : "";
function anumber(n, title = "") {
  if (typeof n !== "number")
    throw new TypeError(atitle(title) + "expected number, got " + typeof n);
  if (!Number.isSafeInteger(n) || n < 0)
    throw new RangeError(atitle(title) + "expected integer >= 0, got " + n);
  return n;
}
function abool(value, title = "") {
  if (typeof value !== "boolean")
    throw new TypeError(atitle(title) + "expected boolean, got type=" + typeof value);
  return value;
}
function abytes(value, length, title = "") {
  if (isBytes(value) && (length === void 0 || value.length === length))
    return value;
  if (length !== void 0)
    anumber(length, "length");
  const bytes = isBytes(value);
  const ofLen = length !== void 0 ? ` of length ${length}` : "";
  const got = bytes ? `length=${value.length}` : `type=${typeof value}`;
  const message = atitle(title) + "expected Uint8Array" + ofLen + ", got " + got;
  if (!bytes)
    throw new TypeError(message);
  throw new RangeError(message);
}
function aexists(instance, checkFinished = true) {
  if (checkFinished !== true && checkFinished !== false)
    throw new TypeError('"checkFinished" expected boolean, got type=' + typeof checkFinished);
  if (instance.destroyed)
    throw new Error("hash was destroyed");
  if (checkFinished && instance.finished)
    throw new Error("digest() was already called");
}
function aoutput(out, instance) {
  abytes(out, void 0, "output");
  const min = instance.outputLen;
  if (!(out.length >= min)) {
    throw new RangeError('"output" expected length >= ' + min);
  }
}
function createView(arr) {
  return new DataView(arr.buffer, arr.byteOffset, arr.byteLength);
}
var hasHexBuiltin = /* @__PURE__ */ (() => (
  // @ts-ignore
  typeof Uint8Array.from([]).toHex === "function" && typeof Uint8Array.fromHex === "function"
))();
var hexes = /* @__PURE__ */ Array.from({ length: 256 }, (_, i) => i.toString(16).padStart(2, "0"));
function bytesToHex(bytes) {
  abytes(bytes);
  if (hasHexBuiltin)
    return bytes.toHex();
  const batch = [];
  let hex = "";
  for (const byte of bytes) {
    batch.push(hexes[byte]);
    if (batch.length === 4096) {
      hex += batch.join("");
      batch.length = 0;
    }
  }
  return hex + batch.join("");
}
function concatBytes(...arrays) {
  let sum2 = 0;
  for (let i = 0; i < arrays.length; i++) {
    const a = arrays[i];
    abytes(a);
    sum2 += a.length;
  }
  const res = new Uint8Array(sum2);
  for (let i = 0, pad = 0; i < arrays.length; i++) {
    const a = arrays[i];
    res.set(a, pad);
    pad += a.length;
  }
  return res;
}
function _wrapShortHash(stateful, maxLen, direct, onlyDefaultOpts = false) {
  const U8_PROTOTYPE = Uint8Array.prototype;
  const GET_PROTOTYPE = Object.getPrototypeOf;
  const IS_VIEW = ArrayBuffer.isView;
  const HAS_OWN = Object.prototype.hasOwnProperty;
  const GET_TAG = Object.getOwnPropertyDescriptor(GET_PROTOTYPE(U8_PROTOTYPE), Symbol.toStringTag).get;
  const oneShot = (msg, opts) => (
    // These intrinsic checks cannot invoke input-controlled code: Proxies fail isView before
    // getPrototypeOf, while subclasses, Buffer, cross-realm views, and forged metadata stay on the
    // stateful path. Passing all checks guarantees a plain Uint8Array, so abytes(msg) is skipped.
    onlyDefaultOpts && opts !== void 0 || !IS_VIEW(msg) || GET_PROTOTYPE(msg) !== U8_PROTOTYPE || GET_TAG.call(msg) !== "Uint8Array" || HAS_OWN.call(msg, "length") || HAS_OWN.call(msg, "buffer") || HAS_OWN.call(msg, "byteOffset") || HAS_OWN.call(msg, "byteLength") || msg.length > maxLen ? stateful(msg, opts) : direct(msg, msg.length)
  );
  return Object.freeze(Object.assign(oneShot, stateful));
}
function _initHasher(hashC, hashCons, info) {
  const tmp = hashCons(void 0);
  hashC.outputLen = tmp.outputLen;
  hashC.blockLen = tmp.blockLen;
  hashC.canXOF = tmp.canXOF;
  hashC.create = (opts) => hashCons(opts);
  if (info)
    Object.assign(hashC, info);
  return Object.freeze(hashC);
}
function _createHasher(hashCons, info) {
  const hashC = (msg, opts) => {
    const h = hashCons(opts);
    try {
      return h.update(msg).digest();
    } catch (error) {
      h.destroy();
      throw error;
    }
  };
  return _initHasher(hashC, hashCons, info);
}
var oidNist = (suffix) => ({
  // Current NIST hashAlgs suffixes used here fit in one DER subidentifier octet.
  // Larger suffix values would need base-128 OID encoding and a different length byte.
  oid: Uint8Array.from([6, 9, 96, 134, 72, 1, 101, 3, 4, 2, suffix])
});

// node_modules/@noble/hashes/_md.js
var HashMD = class {
  blockLen;
  outputLen;
  canXOF = false;
  padOffset;
  isLE;
  // For partial updates less than block size
  buffer;
  view;
  finished = false;
  length = 0;
  pos = 0;
  destroyed = false;
  constructor(blockLen, outputLen, padOffset, isLE) {
    anumber(blockLen, "blockLen");
    anumber(outputLen, "outputLen");
    anumber(padOffset, "padOffset");
    abool(isLE, "isLE");
    this.blockLen = blockLen;
    this.outputLen = outputLen;
    this.padOffset = padOffset;
    this.isLE = isLE;
    this.buffer = new Uint8Array(blockLen);
    this.view = createView(this.buffer);
  }
  update(data) {
    aexists(this);
    abytes(data);
    const { view, buffer, blockLen } = this;
    const len = data.length;
    let processed = false;
    for (let pos = 0; pos < len; ) {
      const take = Math.min(blockLen - this.pos, len - pos);
      if (take === blockLen) {
        if (len - pos < 2 * blockLen && data.byteLength - pos >= blockLen) {
          buffer.set(len === blockLen ? data : data.subarray(pos, pos + blockLen));
          this.process(view, 0);
          buffer.fill(0);
          pos += blockLen;
          processed = true;
          continue;
        }
        const dataView = createView(data);
        for (; blockLen <= len - pos; pos += blockLen)
          this.process(dataView, pos);
        processed = true;
        continue;
      }
      buffer.set(pos === 0 && take === len ? data : data.subarray(pos, pos + take), this.pos);
      this.pos += take;
      pos += take;
      if (this.pos === blockLen) {
        this.process(view, 0);
        this.pos = 0;
        processed = true;
      }
    }
    this.length += data.length;
    if (processed)
      this.roundClean();
    return this;
  }
  digestInto(out) {
    aexists(this);
    aoutput(out, this);
    this.finished = true;
    const { buffer, view, blockLen, isLE } = this;
    let { pos } = this;
    buffer[pos++] = 128;
    buffer.fill(0, pos);
    if (this.padOffset > blockLen - pos) {
      this.process(view, 0);
      buffer.fill(0);
    }
    setU64FromNum(view, blockLen - 8, this.length * 8, isLE);
    this.process(view, 0);
    this.roundClean();
    const len = this.outputLen;
    const outLen = len / 4;
    const state = this.get();
    if (len % 4 || outLen > state.length)
      throw new Error("invalid outputLen");
    for (let i = 0, p = 0; i < outLen; i++, p += 4) {
      const w = state[i];
      if (isLE) {
        out[p] = w;
        out[p + 1] = w >>> 8;
        out[p + 2] = w >>> 16;
        out[p + 3] = w >>> 24;
      } else {
        out[p] = w >>> 24;
        out[p + 1] = w >>> 16;
        out[p + 2] = w >>> 8;
        out[p + 3] = w;
      }
    }
  }
  digest() {
    const { buffer, outputLen } = this;
    this.digestInto(buffer);
    const res = buffer.slice(0, outputLen);
    this.destroy();
    return res;
  }
  _cloneIntoMeta(to) {
    const { buffer, length, finished, destroyed, pos } = this;
    to.destroyed = destroyed;
    to.finished = finished;
    to.length = length;
    to.pos = pos;
    if (pos)
      to.buffer.set(buffer);
    return to;
  }
  clone() {
    return this._cloneInto();
  }
};
function _primeRoots(out, fn, check) {
  let h = 0;
  for (let p = 2, i = 0; i < out.length; p++) {
    let d = 2;
    while (p % d)
      d++;
    if (d === p) {
      const w = fn(p) % 1 * 2 ** 32 | 0;
      out[i++] = w;
      h = (h << 5) - h + w | 0;
    }
  }
  if (h !== check)
    throw new Error("invalid SHA2 constants");
  return out;
}
var SHA256_IV = /* @__PURE__ */ _primeRoots(
  /* @__PURE__ */ new Uint32Array(8),
  Math.sqrt,
  -1516613119
);

// node_modules/@noble/hashes/sha2.js
var SHA256_K = /* @__PURE__ */ _primeRoots(
  /* @__PURE__ */ new Int32Array(64),
  Math.cbrt,
  -366505483
);
var SHA256_W = /* @__PURE__ */ new Int32Array(/* @__PURE__ */ new ArrayBuffer(64));
var sha256OneShotBusy = false;
function setBig32(out, pos, word) {
  out[pos] = word >>> 24;
  out[pos + 1] = word >>> 16;
  out[pos + 2] = word >>> 8;
  out[pos + 3] = word;
}
var SHA256_S = /* @__PURE__ */ new Int32Array(8);
function sha256Compress(S, W) {
  let A = S[0], B = S[1], C = S[2], D = S[3], E = S[4], F = S[5], G = S[6], H = S[7];
  let T1 = 0, T2 = 0;
  for (let i = 0; i < 64; i += 2) {
    const j = i & 15;
    let w0 = W[j];
    if (i >= 16) {
      const W15 = W[j + 1 & 15], W2 = W[j + 14 & 15];
      w0 = (w0 + ((W15 >>> 7 | W15 << 25) ^ (W15 >>> 18 | W15 << 14) ^ W15 >>> 3) | 0) + (W[j + 9 & 15] + ((W2 >>> 17 | W2 << 15) ^ (W2 >>> 19 | W2 << 13) ^ W2 >>> 10) | 0) | 0;
      W[j] = w0;
    }
    T1 = ((H + SHA256_K[i] | 0) + w0 | 0) + (G ^ E & (F ^ G)) | 0;
    T1 = T1 + ((E >>> 6 | E << 26) ^ (E >>> 11 | E << 21) ^ (E >>> 25 | E << 7)) | 0;
    T2 = ((A >>> 2 | A << 30) ^ (A >>> 13 | A << 19) ^ (A >>> 22 | A << 10)) + (A & B ^ C & (A ^ B)) | 0;
    H = G;
    G = F;
    F = E;
    E = D + T1 | 0;
    D = C;
    C = B;
    B = A;
    A = T1 + T2 | 0;
    const j1 = i + 1 & 15;
    let w1 = W[j1];
    if (i >= 16) {
      const W15 = W[j1 + 1 & 15], W2 = W[j1 + 14 & 15];
      w1 = (w1 + ((W15 >>> 7 | W15 << 25) ^ (W15 >>> 18 | W15 << 14) ^ W15 >>> 3) | 0) + (W[j1 + 9 & 15] + ((W2 >>> 17 | W2 << 15) ^ (W2 >>> 19 | W2 << 13) ^ W2 >>> 10) | 0) | 0;
      W[j1] = w1;
    }
    T1 = ((H + SHA256_K[i + 1] | 0) + w1 | 0) + (G ^ E & (F ^ G)) | 0;
    T1 = T1 + ((E >>> 6 | E << 26) ^ (E >>> 11 | E << 21) ^ (E >>> 25 | E << 7)) | 0;
    T2 = ((A >>> 2 | A << 30) ^ (A >>> 13 | A << 19) ^ (A >>> 22 | A << 10)) + (A & B ^ C & (A ^ B)) | 0;
    H = G;
    G = F;
    F = E;
    E = D + T1 | 0;
    D = C;
    C = B;
    B = A;
    A = T1 + T2 | 0;
  }
  S[0] = A + S[0] | 0;
  S[1] = B + S[1] | 0;
  S[2] = C + S[2] | 0;
  S[3] = D + S[3] | 0;
  S[4] = E + S[4] | 0;
  S[5] = F + S[5] | 0;
  S[6] = G + S[6] | 0;
  S[7] = H + S[7] | 0;
}
function sha256OneShotCore(input, len, IV, outputLen, W, S) {
  S.set(IV);
  for (let start = 0; ; start += 64) {
    const blockLen = Math.min(64, Math.max(0, len - start));
    let pos = 0;
    for (; pos + 4 <= blockLen; pos += 4) {
      const offset = start + pos;
      W[pos >>> 2] = input[offset] << 24 | input[offset + 1] << 16 | input[offset + 2] << 8 | input[offset + 3];
    }
    for (let i = pos >>> 2; i < 16; i++)
      W[i] = 0;
    let word = 0;
    let shift = 24;
    for (; pos < blockLen; pos++, shift -= 8)
      word |= input[start + pos] << shift;
    if (len >= start && blockLen < 64)
      W[pos >>> 2] = word | 128 << shift;
    const last = len - start < 56;
    if (last)
      W[15] = len * 8;
    sha256Compress(S, W);
    if (last)
      break;
  }
  const out = new Uint8Array(outputLen);
  for (let pos = 0; pos < outputLen; pos += 4)
    setBig32(out, pos, S[pos >>> 2]);
  return out;
}
function sha256HashOneShot(input, len, IV, outputLen) {
  const shared = !sha256OneShotBusy;
  const W = shared ? SHA256_W : new Int32Array(16);
  const S = shared ? SHA256_S : new Int32Array(8);
  if (shared)
    sha256OneShotBusy = true;
  try {
    return sha256OneShotCore(input, len, IV, outputLen, W, S);
  } finally {
    for (let i = 0; i < 16; i++)
      W[i] = 0;
    for (let i = 0; i < 8; i++)
      S[i] = 0;
    if (shared)
      sha256OneShotBusy = false;
  }
}
function sha256Wrap(stateful, IV) {
  const outputLen = stateful.outputLen;
  return _wrapShortHash(stateful, 119, (input, len) => sha256HashOneShot(input, len, IV, outputLen));
}
var SHA2_32B = class extends HashMD {
  // Chaining value in one Int32Array(8), updated in place by the shared sha256Compress().
  S;
  constructor(outputLen, IV) {
    super(64, outputLen, 8, false);
    const S = new Int32Array(8);
    S.set(IV);
    this.S = S;
  }
  get() {
    return this.S;
  }
  _cloneInto(to) {
    (to ||= new this.constructor()).S.set(this.S);
    return this._cloneIntoMeta(to);
  }
  process(view, offset) {
    for (let i = 0; i < 16; i++, offset += 4)
      SHA256_W[i] = view.getInt32(offset, false);
    sha256Compress(this.S, SHA256_W);
  }
  roundClean() {
    for (let i = 0; i < 16; i++)
      SHA256_W[i] = 0;
  }
  destroy() {
    this.destroyed = true;
    this.buffer.fill(0);
    for (let i = 0; i < 8; i++)
      this.S[i] = 0;
  }
};
var _SHA256 = class extends SHA2_32B {
  constructor() {
    super(32, SHA256_IV);
  }
};
var sha256 = /* @__PURE__ */ sha256Wrap(
  /* @__PURE__ */ _createHasher(() => new _SHA256(), /* @__PURE__ */ oidNist(1)),
  SHA256_IV
);

// schema/bytes.ts
var encoder = new TextEncoder();
var utf8 = (text) => encoder.encode(text);
var byteLength = (text) => utf8(text).length;
var toHex = (bytes) => bytesToHex(bytes);
function sha256Hex(...parts) {
  return toHex(sha256(concatBytes(...parts.map((part) => typeof part === "string" ? utf8(part) : part))));
}
function compareUtf8(a, b) {
  const [left, right] = [utf8(a), utf8(b)];
  const at = left.findIndex((byte, i) => byte !== right[i]);
  return at < 0 ? left.length - right.length : (left[at] ?? 0) - (right[at] ?? -1);
}

// schema/text.ts
var UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
var escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
function printable(text) {
  return text.replace(UNPRINTABLE, (char) => char === "\n" || char === "	" ? char : escaped(char));
}
function oneLine(text, max = Number.POSITIVE_INFINITY) {
  const line2 = printable(text.replace(/\s+/g, " ").trim());
  return line2.length <= max ? line2 : `${line2.slice(0, max - 1).toWellFormed()}\u2026`;
}
function cutText(text, max) {
  const bytes = utf8(text);
  if (bytes.length <= max) return text.toWellFormed();
  const note = "\n[cut]";
  const kept = new TextDecoder().decode(bytes.subarray(0, Math.max(0, max - note.length)), { stream: true });
  return kept + note;
}

// schema/errors.ts
var CODES = {
  "bad-input": [400, 1],
  "too-deep": [400, 1],
  "too-large": [413, 1],
  ambiguous: [400, 1],
  "missing-objects": [422, 1],
  "not-found": [404, 2],
  integrity: [422, 3],
  "bad-signature": [401, 4],
  unauthorized: [401, 4],
  forbidden: [403, 4],
  "read-only": [403, 4],
  conflict: [409, 4],
  refused: [422, 4],
  "empty-patch": [422, 4],
  "parent-not-scored": [422, 4],
  "area-saturated": [422, 4],
  "motif-exhausted": [422, 4],
  "cap-reached": [422, 4],
  "provider-refused": [422, 4],
  "rate-limited": [429, 4],
  "quota-exceeded": [429, 4],
  "unknown-engine": [422, 5],
  environment: [409, 5],
  internal: [500, 5],
  network: [502, 6],
  unavailable: [503, 6],
  interrupted: [400, 130]
};
var ERROR_CODES = Object.keys(CODES);
var PetriError = class extends Error {
  code;
  constructor(code, message) {
    super(message);
    this.name = "PetriError";
    this.code = code;
  }
  get status() {
    return CODES[this.code][0];
  }
  get exitCode() {
    return CODES[this.code][1];
  }
};

// schema/canonical.ts
var KEY = /^[a-z][A-Za-z0-9]*$/;
var PLAIN = /^[\w./-]*$/;
function refuse(what) {
  throw new PetriError("bad-input", `Canonical JSON cannot hold ${what}.`);
}
function quote(text) {
  if (PLAIN.test(text)) return `"${text}"`;
  return text.isWellFormed() ? JSON.stringify(text) : refuse("a lone surrogate");
}
var isPlainData = (value) => Object.prototype.toString.call(value) === "[object Object]";
function canonical(value) {
  if (typeof value === "string") return quote(value);
  if (typeof value === "number") return Number.isSafeInteger(value) ? String(value) : refuse(`the number ${value}`);
  if (typeof value === "boolean") return String(value);
  if (typeof value !== "object" || value === null) return refuse(value === null ? "null" : typeof value);
  if (Array.isArray(value)) return `[${Array.from(value, canonical).join(",")}]`;
  if (!isPlainData(value)) return refuse("anything but plain data");
  let members = "";
  for (const key of Object.keys(value).sort()) {
    const member = value[key];
    if (member === void 0) continue;
    if (!KEY.test(key)) refuse(`the key ${JSON.stringify(key.slice(0, 40))}`);
    members += `${members ? "," : ""}"${key}":${canonical(member)}`;
  }
  return `{${members}}`;
}

// schema/ids.ts
function contentId(value) {
  return sha256Hex(canonical(value));
}
function sortFiles(files) {
  return files.toSorted((a, b) => compareUtf8(a.path, b.path));
}

// schema/limits.ts
var KB = 1024;
var MB = 1024 * KB;
var LIMITS = {
  bodyBytes: 8 * MB,
  /** Half of a hosted D1 row. */
  objectBytes: MB,
  jsonDepth: 32,
  /** Parsed, a value takes far more memory than its text does. The largest report holds about 206,000. */
  bodyValues: 4e5,
  harnessFiles: 32,
  harnessBytes: 256 * KB,
  solutionBytes: 256 * KB,
  traceBytes: 16 * KB,
  benchTasks: 1e3,
  /** A task's traces, one for each run, fit one object. */
  runs: 25,
  patchFiles: 2,
  patchLines: 120,
  patchAddedBytes: 8 * KB,
  testFuel: 1e8,
  /** About ten seconds, for a task that raises its own limit. */
  maxTestFuel: 1e9
};

// schema/slots.ts
var slotKey = ({ request, run, repeat }) => `${request}/${run}/${repeat}`;

// schema/report.ts
var LISTED_MISSING = 2e3;

// node_modules/diff/libesm/util/yield.js
var enqueueTaskCalls = 0;
var lastSetTimeoutTime = 0;
function enqueueTask(callback) {
  if (++enqueueTaskCalls % 10 == 0 && Date.now() - lastSetTimeoutTime >= 50) {
    lastSetTimeoutTime = Date.now();
    setTimeout(callback, 0);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(void 0);
}

// node_modules/diff/libesm/diff/base.js
var Diff = class _Diff {
  diff(oldStr, newStr, options = {}) {
    let callback;
    if (typeof options === "function") {
      callback = options;
      options = {};
    } else if ("callback" in options) {
      callback = options.callback;
    }
    const oldString = this.castInput(oldStr, options);
    const newString = this.castInput(newStr, options);
    const oldTokens = this.removeEmpty(this.tokenize(oldString, options));
    const newTokens = this.removeEmpty(this.tokenize(newString, options));
    return this.diffWithOptionsObj(oldTokens, newTokens, options, callback);
  }
  diffWithOptionsObj(oldTokens, newTokens, options, callback) {
    var _a;
    const done = (lastComponent) => {
      let components = [];
      for (let component = lastComponent; component; ) {
        const previous = component.previousComponent;
        delete component.previousComponent;
        components.push(component);
        component = previous;
      }
      components.reverse();
      if (plan) {
        components = this.expandDiscarded(components, plan, options);
      }
      let value = this.buildValues(components, newTokens, oldTokens);
      value = this.postProcess(value, options);
      if (callback) {
        enqueueTask(function() {
          callback(value);
        });
        return void 0;
      } else {
        return value;
      }
    };
    let editLength = 1;
    let maxEditLength = oldTokens.length + newTokens.length;
    if (options.maxEditLength != null) {
      maxEditLength = Math.min(maxEditLength, options.maxEditLength);
    }
    const maxExecutionTime = (_a = options.timeout) !== null && _a !== void 0 ? _a : Infinity;
    const abortAfterTimestamp = Date.now() + maxExecutionTime;
    const oldNormalizedAll = oldTokens.map((token) => this.normalizeToken(token, options)), newNormalizedAll = newTokens.map((token) => this.normalizeToken(token, options));
    const plan = this.buildDiscardPlan(oldTokens, newTokens, oldNormalizedAll, newNormalizedAll, options);
    const oldNormalized = plan ? plan.discard.oldSkNorm : oldNormalizedAll;
    const newNormalized = plan ? plan.discard.newSkNorm : newNormalizedAll;
    const newLen = newNormalized.length, oldLen = oldNormalized.length;
    if (plan) {
      maxEditLength -= plan.discard.discardedOld + plan.discard.discardedNew;
    }
    if (maxEditLength < 0) {
      if (callback) {
        enqueueTask(function() {
          callback(void 0);
        });
      }
      return void 0;
    }
    const initialPath = { oldPos: -1, lastComponent: void 0 };
    let newPos = this.extractCommon(initialPath, newNormalized, oldNormalized, 0, options);
    if (initialPath.oldPos + 1 >= oldLen && newPos + 1 >= newLen) {
      return done(initialPath.lastComponent);
    }
    const offset = newLen + 1;
    const bestPath = new Array(oldLen + newLen + 3);
    bestPath[offset] = initialPath;
    let minDiagonalToConsider = -Infinity, maxDiagonalToConsider = Infinity;
    if (initialPath.oldPos + 1 >= oldLen) {
      maxDiagonalToConsider = -1;
    }
    if (newPos + 1 >= newLen) {
      minDiagonalToConsider = 1;
    }
    const execEditLength = () => {
      for (let k = Math.max(minDiagonalToConsider, -editLength); k <= Math.min(maxDiagonalToConsider, editLength); k += 2) {
        let basePath;
        const removePath = bestPath[offset + k - 1], addPath = bestPath[offset + k + 1];
        if (removePath) {
          bestPath[offset + k - 1] = void 0;
        }
        const canAdd = addPath && addPath.oldPos - k < newLen;
        const canRemove = removePath && removePath.oldPos + 1 < oldLen;
        if (!canAdd && !canRemove) {
          bestPath[offset + k] = void 0;
          continue;
        }
        if (!canRemove || canAdd && removePath.oldPos < addPath.oldPos) {
          basePath = this.addToPath(addPath, true, false, 0, options);
        } else {
          basePath = this.addToPath(removePath, false, true, 1, options);
        }
        newPos = this.extractCommon(basePath, newNormalized, oldNormalized, k, options);
        if (basePath.oldPos + 1 >= oldLen && newPos + 1 >= newLen) {
          return done(basePath.lastComponent) || true;
        } else {
          bestPath[offset + k] = basePath;
          if (basePath.oldPos + 1 >= oldLen) {
            maxDiagonalToConsider = Math.min(maxDiagonalToConsider, k - 1);
          }
          if (newPos + 1 >= newLen) {
            minDiagonalToConsider = Math.max(minDiagonalToConsider, k + 1);
          }
        }
      }
      editLength++;
    };
    if (callback) {
      (function exec() {
        enqueueTask(function() {
          if (editLength > maxEditLength || Date.now() > abortAfterTimestamp) {
            return callback(void 0);
          }
          if (!execEditLength()) {
            exec();
          }
        });
      })();
    } else {
      while (editLength <= maxEditLength && Date.now() <= abortAfterTimestamp) {
        const ret = execEditLength();
        if (ret) {
          return ret;
        }
      }
    }
  }
  addToPath(path, added, removed, oldPosInc, options) {
    const last = path.lastComponent;
    if (last && !options.oneChangePerToken && last.added === added && last.removed === removed) {
      return {
        oldPos: path.oldPos + oldPosInc,
        lastComponent: { count: last.count + 1, added, removed, previousComponent: last.previousComponent }
      };
    } else {
      return {
        oldPos: path.oldPos + oldPosInc,
        lastComponent: { count: 1, added, removed, previousComponent: last }
      };
    }
  }
  extractCommon(basePath, newTokens, oldTokens, k, options) {
    const newLen = newTokens.length, oldLen = oldTokens.length;
    let oldPos = basePath.oldPos, newPos = oldPos - k, commonCount = 0;
    while (newPos + 1 < newLen && oldPos + 1 < oldLen && this.equals(oldTokens[oldPos + 1], newTokens[newPos + 1], options)) {
      newPos++;
      oldPos++;
      commonCount++;
      if (options.oneChangePerToken) {
        basePath.lastComponent = { count: 1, previousComponent: basePath.lastComponent, added: false, removed: false };
      }
    }
    if (commonCount && !options.oneChangePerToken) {
      basePath.lastComponent = { count: commonCount, previousComponent: basePath.lastComponent, added: false, removed: false };
    }
    basePath.oldPos = oldPos;
    return newPos;
  }
  // Receives tokens that have already been through normalizeToken().
  equals(left, right, options) {
    if (options.comparator) {
      return options.comparator(left, right);
    } else {
      return left === right;
    }
  }
  // Maps a token to the form it should be compared in (e.g. lowercased). Called once per token up
  // front, rather than on every call to equals(), which the diff loop makes many times per token.
  // Subclasses that override this should build on super.normalizeToken() so that ignoreCase keeps
  // working.
  normalizeToken(token, options) {
    if (options.ignoreCase && typeof token === "string") {
      return token.toLowerCase();
    }
    return token;
  }
  /**
   * Builds a DiscardPlan by first cutting the maximal common prefix, then collecting the distinct
   * (normalized) token values on both sides of the rump and dropping every token whose value
   * does not occur on the other side, unless a custom comparator was passed or equals was
   * overridden. NaN is a special case that is dropped.
   *
   * (Note that our default equals() method just uses `===`, which is ALMOST an equivalence
   * relation except when one operand is NaN, in which case it always returns false, and is also
   * identical to the notion of equality used by `Set`s for all values except NaN. Thus under our
   * default notion of token equality, NaN tokens are never equal to anything, including other NaN
   * tokens, so ALWAYS represent insertions or deletions. Really this is a fairly silly special
   * case that is unlikely to come up, but we handle it just in case somebody calls diffArrays with
   * an array with NaN in it.)
   *
   * Returns undefined - and leaves the caller running the plain, unoptimised algorithm - if a
   * custom `comparator` was passed or `equals` is overridden by a subclass, since then we can't
   * collect each side's items in a Set to determine which items are unique to one side (as the
   * set's notion of equality may differ from the comparator's).
   */
  buildDiscardPlan(oldTokens, newTokens, oldNormalized, newNormalized, options) {
    if (options.comparator) {
      return void 0;
    }
    if (this.equals !== _Diff.prototype.equals) {
      return void 0;
    }
    const minLen = Math.min(oldNormalized.length, newNormalized.length);
    let prefixLen = 0;
    while (prefixLen < minLen && oldNormalized[prefixLen] === newNormalized[prefixLen]) {
      prefixLen++;
    }
    const oldValues = /* @__PURE__ */ new Set();
    for (let i = prefixLen; i < oldNormalized.length; i++) {
      oldValues.add(oldNormalized[i]);
    }
    const newValues = /* @__PURE__ */ new Set();
    for (let i = prefixLen; i < newNormalized.length; i++) {
      newValues.add(newNormalized[i]);
    }
    function buildSkeleton(norm, otherValues) {
      const skNorm = [];
      const skToOrig = [];
      for (let i = prefixLen; i < norm.length; i++) {
        if (!Number.isNaN(norm[i]) && otherValues.has(norm[i])) {
          skNorm.push(norm[i]);
          skToOrig.push(i);
        }
      }
      return { skNorm, skToOrig };
    }
    const oldS = buildSkeleton(oldNormalized, newValues);
    const newS = buildSkeleton(newNormalized, oldValues);
    return {
      prefixLen,
      discard: {
        oldSkNorm: oldS.skNorm,
        newSkNorm: newS.skNorm,
        oldSkToOrig: oldS.skToOrig,
        newSkToOrig: newS.skToOrig,
        discardedOld: oldNormalized.length - prefixLen - oldS.skNorm.length,
        discardedNew: newNormalized.length - prefixLen - newS.skNorm.length
      }
    };
  }
  /**
   * Reinstates both the common prefix and unique-to-one-side tokens dropped by buildDiscardPlan
   * into the main loop's output. Both `components` and the return value are in output order.
   */
  expandDiscarded(components, plan, options) {
    const { prefixLen, discard } = plan;
    const endOld = prefixLen + discard.discardedOld + discard.oldSkNorm.length;
    const endNew = prefixLen + discard.discardedNew + discard.newSkNorm.length;
    const out = [];
    function emit(count, added, removed) {
      if (options.oneChangePerToken) {
        for (let i = 0; i < count; i++) {
          out.push({ added, removed, count: 1 });
        }
      } else if (count) {
        out.push({ added, removed, count });
      }
    }
    emit(prefixLen, false, false);
    let skOld = 0, skNew = 0;
    let oldGapStart = prefixLen, newGapStart = prefixLen;
    for (const component of components) {
      if (component.added) {
        skNew += component.count;
      } else if (component.removed) {
        skOld += component.count;
      } else {
        let equalCount = 0;
        for (let i = 0; i < component.count; i++) {
          const oldGapEnd = discard.oldSkToOrig[skOld++];
          const newGapEnd = discard.newSkToOrig[skNew++];
          if (oldGapEnd !== oldGapStart || newGapEnd !== newGapStart) {
            emit(equalCount, false, false);
            equalCount = 0;
            emit(oldGapEnd - oldGapStart, false, true);
            emit(newGapEnd - newGapStart, true, false);
          }
          equalCount++;
          oldGapStart = oldGapEnd + 1;
          newGapStart = newGapEnd + 1;
        }
        emit(equalCount, false, false);
      }
    }
    emit(endOld - oldGapStart, false, true);
    emit(endNew - newGapStart, true, false);
    return out;
  }
  removeEmpty(array) {
    const ret = [];
    for (let i = 0; i < array.length; i++) {
      if (array[i]) {
        ret.push(array[i]);
      }
    }
    return ret;
  }
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  castInput(value, options) {
    return value;
  }
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  tokenize(value, options) {
    return Array.from(value);
  }
  join(chars) {
    return chars.join("");
  }
  postProcess(changeObjects, options) {
    return changeObjects;
  }
  get useLongestToken() {
    return false;
  }
  buildValues(components, newTokens, oldTokens) {
    const componentLen = components.length;
    let componentPos = 0, newPos = 0, oldPos = 0;
    for (; componentPos < componentLen; componentPos++) {
      const component = components[componentPos];
      if (!component.removed) {
        if (!component.added && this.useLongestToken) {
          let value = newTokens.slice(newPos, newPos + component.count);
          value = value.map(function(value2, i) {
            const oldValue = oldTokens[oldPos + i];
            return oldValue.length > value2.length ? oldValue : value2;
          });
          component.value = this.join(value);
        } else {
          component.value = this.join(newTokens.slice(newPos, newPos + component.count));
        }
        newPos += component.count;
        if (!component.added) {
          oldPos += component.count;
        }
      } else {
        component.value = this.join(oldTokens.slice(oldPos, oldPos + component.count));
        oldPos += component.count;
      }
    }
    return components;
  }
};

// node_modules/diff/libesm/diff/line.js
var LineDiff = class extends Diff {
  constructor() {
    super(...arguments);
    this.tokenize = tokenize;
  }
  normalizeToken(token, options) {
    token = super.normalizeToken(token, options);
    if (options.ignoreWhitespace) {
      if (!options.newlineIsToken || !token.includes("\n")) {
        token = token.trim();
      }
    } else if (options.ignoreNewlineAtEof && !options.newlineIsToken) {
      if (token.endsWith("\n")) {
        token = token.slice(0, -1);
      }
    }
    return token;
  }
};
var lineDiff = new LineDiff();
function diffLines(oldStr, newStr, options) {
  return lineDiff.diff(oldStr, newStr, options);
}
function tokenize(value, options) {
  if (options.stripTrailingCr) {
    value = value.replace(/\r\n/g, "\n");
  }
  if (options.newlineIsToken) {
    const tokens = value.split(/(\n|\r\n)/);
    if (!tokens[tokens.length - 1]) {
      tokens.pop();
    }
    return tokens;
  }
  return value.match(/.*?\n|.+$/gs) || [];
}

// tree/statistics.ts
var sum = (values) => values.reduce((total, value) => total + value, 0);

// tree/patch.ts
var CONTRACT_PATH = "harness/contract.ts";
var HARNESS_PATH = /^harness\/[\p{L}\p{N}_-]+\.ts$/u;
var byPath = (files) => new Map(files.map((file) => [file.path, file.contents]));
function changesBetween(parent, child) {
  const [before, after] = [byPath(parent), byPath(child)];
  return [.../* @__PURE__ */ new Set([...before.keys(), ...after.keys()])].sort().map((path) => ({ path, before: before.get(path), after: after.get(path) })).filter((change) => change.before !== change.after);
}
function outOfBounds(changes, child, isRoot) {
  for (const { path } of changes) {
    if (path === CONTRACT_PATH && !isRoot) return `${path} is frozen: a tree keeps the contract that its root shipped.`;
    if (!HARNESS_PATH.test(path)) return `${path} is not of the form harness/NAME.ts.`;
    const twin = child.find((file) => file.path !== path && file.path.toLowerCase() === path.toLowerCase());
    if (twin && child.some((file) => file.path === path)) return `${path} and ${twin.path} are one file on some disks.`;
  }
  return void 0;
}
function tooLarge(changes) {
  if (changes.length > LIMITS.patchFiles)
    return `It changes ${changes.length} files, and the limit is ${LIMITS.patchFiles}.`;
  const diffs = changes.map(
    ({ before = "", after = "" }) => diffLines(before, after, { maxEditLength: LIMITS.patchLines })
  );
  const edits = diffs.flatMap((diff) => diff ?? []).filter((part) => part.added || part.removed);
  if (diffs.includes(void 0) || sum(edits.map((part) => part.count)) > LIMITS.patchLines) {
    return `It adds and removes more than ${LIMITS.patchLines} lines in all.`;
  }
  const added = sum(edits.map((part) => part.added ? byteLength(part.value) : 0));
  return added > LIMITS.patchAddedBytes ? `It adds ${added} bytes, and the limit is ${LIMITS.patchAddedBytes}.` : void 0;
}
function patchFault(parent, child) {
  const changes = changesBetween(parent ?? [], child);
  const bounds = outOfBounds(changes, child, !parent);
  if (bounds) return { blocked: "patch-out-of-bounds", evidence: bounds };
  const size = parent && tooLarge(changes);
  return size ? { blocked: "patch-too-large", evidence: size } : void 0;
}

// bench/lab.ts
function viewOf(task) {
  return {
    taskId: task.id,
    prompt: task.prompt,
    entryFile: task.entry,
    exportedSymbols: task.exports,
    starterFiles: task.starter,
    constraints: task.constraints,
    format: task.format
  };
}
var seedOf = (tree, task, run) => JSON.stringify([tree, task, run]);

// bench/solve.ts
function outcomeOf({ solve, test }) {
  return solve.end === "failed" ? solve.outcome : test?.outcome;
}
async function solveAll(lab, harness, task, attempts, fuelLeft) {
  const { tree, model, budget, runs } = lab.settings;
  const replies = /* @__PURE__ */ new Map();
  const results = /* @__PURE__ */ new Map();
  const spent = () => sum([...results.values()].map((result) => result.fuel));
  const scout = attempts.find((attempt) => !attempt.empty);
  let open = attempts.filter((attempt) => attempt.empty || attempt === scout);
  while (open.length > 0) {
    for (const attempt of open) results.delete(attempt);
    const round = await lab.sandbox.solve({
      harness,
      task: viewOf(task),
      model,
      budget,
      replies: [...replies.values()].filter((reply) => open.some((attempt) => attempt.run === reply.run)),
      attempts: open.map((attempt) => ({ ...attempt, seed: seedOf(tree, task.id, attempt.run) })),
      fuelLeft: fuelLeft - spent()
    });
    for (const [i, attempt] of open.entries()) if (round[i]) results.set(attempt, round[i]);
    if (spent() > fuelLeft) break;
    if (round.length !== open.length) throw new Error("The sandbox left out a result.");
    const missing = round.flatMap((result) => result.end === "missing" ? result.missing : []);
    const found = /* @__PURE__ */ new Set();
    for (const reply of missing.length > 0 ? await lab.replies(missing) : []) {
      if (replies.has(slotKey(reply)) || reply.run >= runs || reply.repeat >= budget.calls) continue;
      replies.set(slotKey(reply), reply);
      found.add(slotKey(reply));
    }
    open = attempts.filter((attempt) => {
      const result = results.get(attempt);
      return !result || result.end === "missing" && result.missing.some((slot) => found.has(slotKey(slot)));
    });
  }
  const played = attempts.flatMap((attempt) => {
    const solve = results.get(attempt);
    return solve ? [{ ...attempt, solve }] : [];
  });
  return { attempts: played, fuel: spent(), replies: [...replies.values()] };
}
async function playTask(lab, harness, task, attempts, fuelLeft = Number.MAX_SAFE_INTEGER) {
  const play = await solveAll(lab, harness, task, attempts, fuelLeft);
  const solved = play.attempts.filter(({ solve }) => solve.end === "solved");
  if (play.fuel > fuelLeft || solved.length === 0) return play;
  const { format, entry, exports, starter, test, fuel } = task;
  const solutions = solved.map(({ solve, run }) => ({
    files: solve.end === "solved" ? solve.files : [],
    seed: seedOf(lab.settings.tree, task.id, run)
  }));
  const job = { task: { format, entry, exports, starter, test, fuel }, solutions, fuelLeft: fuelLeft - play.fuel };
  const [tests = []] = await lab.sandbox.test([job]);
  for (const [i, played] of solved.entries()) played.test = tests[i];
  play.fuel += sum(tests.map((result) => result.fuel));
  if (tests.length !== solved.length && play.fuel <= fuelLeft) throw new Error("The sandbox left out a result.");
  return play;
}
var everyRun = (lab) => Array.from({ length: lab.settings.runs }, (_, run) => ({ run }));

// bench/trace.ts
function runTrace(played) {
  const { solve, test } = played;
  const solution = solve.end === "solved" ? { files: solve.files, notes: solve.notes } : { files: [] };
  const output = solve.end === "failed" ? solve.error : test?.output ?? "";
  return { outcome: outcomeOf(played) ?? "harness-error", output, ...solution, events: solve.events };
}
function cutEvent(event, max) {
  const cut = (text) => cutText(text, max);
  if (event.type === "check") return { ...event, output: cut(event.output) };
  if (event.type === "log") return { ...event, kind: cut(event.kind), data: event.data && cut(event.data) };
  return { ...event, label: event.label && cut(event.label), request: cut(event.request), reply: cut(event.reply) };
}
function fitTrace(trace) {
  let fitted = trace;
  for (let max = LIMITS.traceBytes; byteLength(canonical(fitted)) > LIMITS.traceBytes; max >>= 1) {
    const [chars, items] = [Math.max(max, 256), max >= 256 ? Number.POSITIVE_INFINITY : max >> 2];
    const dropped = trace.events.length - items;
    const note = dropped > 0 ? [{ type: "log", kind: `[${dropped} more events cut]` }] : [];
    fitted = {
      outcome: trace.outcome,
      output: cutText(trace.output, Math.max(max, 1024)),
      files: trace.files.slice(0, items).map(({ path, contents }) => ({ path, contents: cutText(contents, chars) })),
      notes: trace.notes && cutText(trace.notes, chars),
      events: [...trace.events.slice(0, items).map((event) => cutEvent(event, chars)), ...note]
    };
  }
  return fitted;
}
function failureTrace(task, runs) {
  const failures = /* @__PURE__ */ new Map();
  for (const played of runs) {
    if (outcomeOf(played) === "pass") continue;
    const trace = fitTrace(runTrace(played));
    const key = canonical(trace);
    failures.set(key, { ...trace, runs: [...failures.get(key)?.runs ?? [], played.run] });
  }
  return failures.size > 0 ? { protocol: "petri/trace/1", task, failures: [...failures.values()] } : void 0;
}

// bench/evaluate.ts
async function screen(sandbox, { harness, parent }) {
  return patchFault(parent, harness) ?? (await sandbox.check({ harness })).fault;
}
function resultOf(played) {
  const files = played.solve.end === "solved" ? sortFiles(played.solve.files) : [];
  const solution = contentId({ protocol: "petri/solution/1", files });
  return { outcome: outcomeOf(played) ?? "harness-error", solution, tokens: played.solve.tokens };
}
function repeatsOf(runs, { replies }) {
  const onTape = new Set(replies.map(slotKey));
  return mergeRepeats(
    runs.map(({ solve: { used } }) => {
      const [first] = used;
      if (!first) return void 0;
      let held = 0;
      while (onTape.has(slotKey({ ...first, repeat: held }))) held++;
      return { held, used: used.filter((slot) => slot.request === first.request).length };
    })
  );
}
function mergeRepeats(all) {
  const known = all.filter((repeats) => repeats !== void 0);
  if (known.length === 0) return void 0;
  return { held: Math.min(...known.map(({ held }) => held)), used: Math.max(...known.map(({ used }) => used)) };
}
function failureOf(trace) {
  const [commonest] = trace?.failures.toSorted((a, b) => b.runs.length - a.runs.length) ?? [];
  if (!trace || !commonest) return void 0;
  return {
    task: trace.task,
    failedRuns: sum(trace.failures.map((failure) => failure.runs.length)),
    outcome: commonest.outcome,
    why: oneLine(cutText(oneLine(commonest.output, 160), 240)),
    trace: contentId(trace)
  };
}
var passedEmpty = ({ attempts }) => attempts.some((played) => played.empty && outcomeOf(played) === "pass");
async function evaluateTask(lab, { harness, parent }, task, before) {
  const fuelLeft = lab.settings.policy.fuel - sum(before.map((summary2) => summary2.fuel));
  const probes = parent ? everyRun(lab).map((attempt) => ({ ...attempt, empty: true })) : [];
  const play = await playTask(lab, harness, task, [...probes, ...everyRun(lab)], fuelLeft);
  const summary = { task: task.id, fuel: play.fuel, leak: false, missing: [] };
  if (play.fuel > fuelLeft) return { summary, missing: [] };
  summary.leak = parent !== void 0 && passedEmpty(play) && !passedEmpty(await playTask(lab, parent, task, probes));
  const runs = play.attempts.filter((played) => !played.empty);
  const missing = runs.flatMap(({ solve }) => solve.end === "missing" ? solve.missing : []);
  summary.missing = missing.map(({ request, run, repeat }) => ({ request, run, repeat }));
  if (missing.length > 0) return { summary, missing };
  const trace = failureTrace(task.id, runs);
  return {
    summary: { ...summary, runs: runs.map(resultOf), failure: failureOf(trace), repeats: repeatsOf(runs, play) },
    trace,
    missing
  };
}
function faultSoFar(lab, summaries) {
  const { fuel } = lab.settings.policy;
  if (sum(summaries.map((summary) => summary.fuel)) > fuel) {
    return {
      blocked: "too-costly",
      evidence: `Its evaluation needs more than the ${fuel} fuel that this tree allows. Look for a loop that does not end.`
    };
  }
  const leak = summaries.find((summary) => summary.leak);
  const evidence = `With every model reply empty it passes task ${JSON.stringify(leak?.task)}, and its parent does not.`;
  return leak && { blocked: "answer-leak", evidence };
}
function conclude(lab, summaries) {
  const fault = faultSoFar(lab, summaries);
  if (fault) return { end: "blocked", ...fault };
  const missing = [
    ...new Map(summaries.flatMap((summary) => summary.missing).map((slot) => [slotKey(slot), slot])).values()
  ];
  if (missing.length > 0)
    return { end: "not-scored", missing: { count: missing.length, slots: missing.slice(0, LISTED_MISSING) } };
  return {
    end: "scored",
    side: summaries.map(({ task, runs = [] }) => ({ task, runs })),
    failures: summaries.flatMap((summary) => summary.failure ?? []),
    repeats: mergeRepeats(summaries.map((summary) => summary.repeats))
  };
}
export {
  conclude,
  evaluateTask,
  faultSoFar,
  screen
};
