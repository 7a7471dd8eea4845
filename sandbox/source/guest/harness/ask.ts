// Requests that wait for the host.
import { ENGINE_LIMITS } from '../../limits.ts';
import { type Refusal, type Signal, send } from '../host.ts';
import type { Answered } from './wire.ts';

/** The host answers requests in the order that it admitted them. */
const waiting: ((json: string) => void)[] = [];

function errorOf({ name, message }: Refusal): Error {
  return name === 'TypeError' ? new TypeError(message) : Object.assign(new Error(message), { name });
}

/** Throws what the host refuses it with. */
export function sendJson(signal: Signal, what: string, value: object): void {
  const json = JSON.stringify(value);
  const { requestBytes } = ENGINE_LIMITS;
  if (json.length > requestBytes)
    throw new TypeError(`The ${what} is too large: over ${requestBytes} characters as JSON.`);
  const refused = send(signal, json);
  if (refused !== undefined) throw errorOf(JSON.parse(refused));
}

export function ask<T>(signal: Signal, read: () => object): Promise<T> {
  return new Promise((resolve, reject) => {
    sendJson(signal, 'request', read());
    waiting.push((json) => {
      const answered: Answered<T> = JSON.parse(json);
      if ('value' in answered) resolve(answered.value);
      else reject(errorOf(answered.refusal));
    });
  });
}

export function answer(json: string): void {
  waiting.shift()?.(json);
}
