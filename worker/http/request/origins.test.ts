import { expect, test } from 'vitest';
import { mayCallMcp } from './origins.ts';

const allows = (server, origin, PETRI_MCP_ORIGINS) =>
  mayCallMcp(new Request(`${server}/mcp`, { headers: origin === undefined ? {} : { origin } }), {
    PETRI_MCP_ORIGINS,
  });

test.each([
  ['no browser', 'http://127.0.0.1:8787', undefined, true],
  ['a loopback page', 'http://127.0.0.1:8787', 'http://localhost:6274', true],
  ['a loopback page, on a public server', 'https://petri.example', 'http://[::1]:6274', true],
  ['a public page, on a public server', 'https://petri.example', 'https://page.example', true],
  ['a public page, on a loopback server', 'http://localhost:8787', 'https://page.example', false],
  ['a page after DNS rebinding', 'http://page.example:8787', 'http://page.example:8787', false],
  ['that page, when the request claims https', 'https://page.example:8787', 'http://page.example:8787', false],
  ['a name that only starts as loopback does', 'http://localhost:8787', 'http://localhost.page.example', false],
  ['a sandboxed page', 'https://petri.example', 'null', false],
])('by default, %s: %s from %s is %s', (_, server, origin, allowed) => {
  expect(allows(server, origin)).toBe(allowed);
});

test("the operator's list takes the default's place, however it is written", () => {
  const list = ' HTTPS://Page.Example/, http://10.0.0.5:3000';
  expect(allows('http://10.0.0.9', 'https://page.example', list)).toBe(true);
  expect(allows('http://10.0.0.9', 'http://10.0.0.5:3000', list)).toBe(true);
  expect(allows('https://petri.example', 'https://other.example', list)).toBe(false);
  expect(allows('https://petri.example', undefined, list)).toBe(true);
  expect(allows('http://10.0.0.9', 'null', '*')).toBe(true);
});

test.each(['page.example', 'https://page.example/app', 'localhost:3000'])('%s is refused as no origin', (list) => {
  expect(() => allows('https://petri.example', 'https://page.example', list)).toThrow(
    /PETRI_MCP_ORIGINS.* must be origins/,
  );
});
