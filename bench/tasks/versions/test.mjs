import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareVersions } from './solution.mjs';

test('compares numbers as numbers', () => assert.equal(compareVersions('1.10.0', '1.9.0'), 1));
test('gives only the sign', () => assert.equal(compareVersions('1.9.9', '4.0.0'), -1));
test('finds equal versions', () => assert.equal(compareVersions('1.2.3', '1.2.3'), 0));
test('ignores the build', () => assert.equal(compareVersions('1.0.0+a-1', '1.0.0+b'), 0));
test('puts a prerelease first', () => assert.equal(compareVersions('1.0.0-rc.1', '1.0.0'), -1));
test('compares numeric identifiers as numbers', () => assert.equal(compareVersions('1.0.0-rc.11', '1.0.0-rc.2'), 1));
test('puts digits before words', () => assert.equal(compareVersions('1.0.0-99', '1.0.0-1a'), -1));
test('uses ASCII order', () => assert.equal(compareVersions('1.0.0-Z', '1.0.0-a'), -1));
test('puts the shorter prerelease first', () => assert.equal(compareVersions('1.0.0-a', '1.0.0-a.0'), -1));
test('keeps hyphens in an identifier', () => assert.equal(compareVersions('1.0.0-a-c', '1.0.0-a-b'), 1));
