// Programs test `Math.log(x) / Math.log(n)` or `Math.hypot(a, b)` for being whole, so the last bit decides verdicts.
// These round as Node's do: the logarithms by fdlibm's method, and `hypot` by a scaled, compensated sum.

const nativeLog = Math.log;
const nativeLog10 = Math.log10;
const nativeHypot = Math.hypot;

const float = new Float64Array(1);
const words = new Uint32Array(float.buffer);
const SMALLEST_NORMAL = 2 ** -1022;

// Each logarithm of two is split, so that its first part times an exponent is exact.
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
const LOG10_2_HIGH = 0.30102999566361177;
const LOG10_2_LOW = 3.694239077158931e-13;

function highWord(x: number): number {
  float[0] = x;
  return words[1] ?? 0;
}

/** The number last given to `highWord`, with its exponent replaced. */
function withExponent(exponent: number): number {
  words[1] = ((words[1] ?? 0) & 0xfffff) | ((exponent + 1023) << 20);
  return float[0] ?? 0;
}

function log(value: number): number {
  const x = +value;
  if (!(x >= SMALLEST_NORMAL && x < Number.POSITIVE_INFINITY)) return nativeLog(x);
  // x = 2 ** k * (1 + f), with 1 + f between the square roots of a half and of two.
  const high = highWord(x);
  const leading = high & 0xfffff;
  const halved = leading >= 0x6a09c ? 1 : 0;
  const k = (high >> 20) - 1023 + halved;
  const f = withExponent(-halved) - 1;
  if (((leading + 2) & 0xfffff) < 3) return k * LN2_HIGH - (f * f * (0.5 - (1 / 3) * f) - k * LN2_LOW - f);

  const s = f / (2 + f);
  const s2 = s * s;
  const s4 = s2 * s2;
  const even = s4 * (0.3999999999940942 + s4 * (0.22222198432149784 + s4 * 0.15313837699209373));
  const odd =
    s2 * (0.6666666666666735 + s4 * (0.2857142874366239 + s4 * (0.1818357216161805 + s4 * 0.14798198605116586)));
  const series = odd + even;
  if (leading < 0x6147a || leading > 0x6b851) return k * LN2_HIGH - (s * (f - series) - k * LN2_LOW - f);
  const halfSquare = 0.5 * f * f;
  return k * LN2_HIGH - (halfSquare - (s * (halfSquare + series) + k * LN2_LOW) - f);
}

function log10(value: number): number {
  const x = +value;
  if (!(x >= SMALLEST_NORMAL && x < Number.POSITIVE_INFINITY)) return nativeLog10(x);
  const exponent = (highWord(x) >> 20) - 1023;
  const small = exponent < 0 ? 1 : 0;
  const k = exponent + small;
  return k * LOG10_2_LOW + Math.LOG10E * log(withExponent(-small)) + k * LOG10_2_HIGH;
}

function hypot(...values: number[]): number {
  const sides = values.map(Math.abs);
  const longest = Math.max(...sides);
  if (!(longest > 0 && longest < Number.POSITIVE_INFINITY)) return nativeHypot(...sides);
  let sum = 0;
  let lost = 0;
  for (const side of sides) {
    const term = (side / longest) * (side / longest) - lost;
    const next = sum + term;
    lost = next - sum - term;
    sum = next;
  }
  return Math.sqrt(sum) * longest;
}

export const math = { log, log10, hypot };
