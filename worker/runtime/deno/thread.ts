// The entry of a sandbox's Web Worker.
import { directCalls } from '../../../sandbox/direct.ts';
import { messageOf } from '../../../schema/errors.ts';
import type { Assets, FromThread, ToThread } from './threads.ts';

let assets: Assets = {};

const call = directCalls((name) => {
  const bytes = assets[name];
  if (!bytes) throw new Error(`This thread was not given ${name}.`);
  return bytes;
});

const answer = (message: FromThread): void => self.postMessage(message);

self.onmessage = async ({ data }: MessageEvent<ToThread>) => {
  if ('assets' in data) {
    assets = data.assets;
    return;
  }
  try {
    answer({ id: data.id, result: JSON.stringify(await call(data.isolate, data.operation, JSON.parse(data.job))) });
  } catch (error) {
    answer({ id: data.id, error: messageOf(error) });
  }
};
