// No container engine runs where CI does, so these run against a stand-in for Docker's command line.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openSandbox } from './open.ts';
import { contract } from './testing/contract.ts';
import { scratch } from './testing/scratch.ts';

const state = scratch();
const bin = scratch({
  docker: `#!/bin/sh\nexec "${process.execPath}" "${import.meta.dirname}/testing/docker.mjs" "$@"`,
});
const env = { PATH: `${bin}:${process.env.PATH}`, STAND_IN_STATE: state, PETRI_SANDBOX: 'docker' };

contract({ env, image: 'python:3.13-slim' });

it('serves a task with no image from a default one, and builds a layer again when its image was pruned', async () => {
  const cache = scratch();
  for (const _ of [1, 2]) {
    const sandbox = openSandbox({ cache, env });
    const layer = await sandbox.prepare({});
    expect((await sandbox.run({ run: 'cat /etc/image', layers: [layer] })).stdout).toBe('node:24');
    for (const image of readdirSync(join(state, 'images')).filter((name) => name.endsWith(layer.id)))
      rmSync(join(state, 'images', image), { recursive: true });
  }
});

it("rejects with the engine's words when an image cannot be pulled", async () => {
  await expect(openSandbox({ cache: scratch(), env }).prepare({ image: 'nothing:1' })).rejects.toThrow(
    /pull access denied/,
  );
});
