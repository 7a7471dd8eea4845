import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { splitTape } from '../../model/tape.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { pack } from '../../schema/objects.ts';
import { TapeReader } from '../../verifier/tape-reader.ts';

/** The heap that a verifier keeps once it has read this many tapes of about a megabyte. */
export async function heapAfter(tapes: number): Promise<number> {
  setFlagsFromString('--expose-gc');
  async function used(): Promise<number> {
    // Buffers are freed some time after the collection that finds them dead.
    for (let round = 0; round < 3; round++) await sleep(50, runInNewContext('gc')());
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / 2 ** 20;
  }
  function tapeAt(place: number): { id: string; body: string }[] {
    const replies = Array.from({ length: 450 }, (_, n) => ({
      request: sha256Hex(`${place} ${n}`),
      run: 0,
      repeat: 0,
      text: 'x'.repeat(2048),
      stopReason: 'end_turn',
      inputTokens: 1,
      outputTokens: 1,
    }));
    return splitTape('sample', replies).map(pack);
  }
  const ids = Array.from({ length: tapes }, (_, place) => tapeAt(place)[0]?.id ?? '');
  const before = await used();
  const reader = new TapeReader(async (id) => tapeAt(ids.indexOf(id))[0]?.body);
  await reader.catchUp(ids);
  const held = (await used()) - before;
  await reader.find([]);
  return held;
}
