import { expect, test } from 'vitest';
import { sha256Hex } from '../../../../schema/bytes.ts';
import { readAsset } from '../../../testing/direct.ts';
import { buildImage } from './steps.ts';

test('the image is the same bytes each time that it is built', () => {
  const image = buildImage(readAsset('.python-boot.wasm'), readAsset('static/engine2/library.bin'));
  expect(sha256Hex(image)).toBe(sha256Hex(readAsset('static/engine2/python.bin')));
});
