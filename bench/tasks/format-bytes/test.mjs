import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatBytes } from './solution.mjs';

test('writes zero', () => assert.equal(formatBytes(0), '0 B'));
test('stays in bytes below 1024', () => assert.equal(formatBytes(1023), '1023 B'));
test('leaves out a trailing zero', () => assert.equal(formatBytes(1024), '1 KiB'));
test('keeps one decimal place', () => assert.equal(formatBytes(1536), '1.5 KiB'));
test('rounds a half up', () => assert.equal(formatBytes(1280), '1.3 KiB'));
test('moves up when rounding reaches 1024', () => assert.equal(formatBytes(1048575), '1 MiB'));
test('reaches gibibytes', () => assert.equal(formatBytes(5 * 1024 ** 3), '5 GiB'));
test('stops at tebibytes', () => assert.equal(formatBytes(2 * 1024 ** 5), '2048 TiB'));
test('refuses a negative count', () => assert.throws(() => formatBytes(-1), RangeError));
test('refuses a fraction', () => assert.throws(() => formatBytes(0.5), RangeError));
