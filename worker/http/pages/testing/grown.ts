// Trees too large to evaluate in a test, folded from made-up entries by the real reducer.

import { treeSettings } from '../../../../client/owner.ts';
import { sha256Hex } from '../../../../schema/bytes.ts';
import { AREAS } from '../../../../schema/fields.ts';
import { addTasks } from '../../../../tests/kits/host.ts';
import { reduce } from '../../../../tree/rules/reducer.ts';

export const FATES = ['accepted', 'rejected', 'pending', 'contested', 'blocked', 'withdrawn'];

const VERIFIERS = [sha256Hex('first'), sha256Hex('second')];
const START_MS = Date.UTC(2026, 0, 1);

/** `children` holds each version after the root as `[its parent's index, its status]`. A win gains `gainBp`. */
export function grownTree(children, gainBp = 5) {
  let [state, seq] = [undefined, 0];
  function append(body, facts, pub = sha256Hex('author')) {
    const consensusNanos = `${START_MS + ++seq * 600_000}000000`;
    const envelope = { body, pub, sig: String(seq) };
    state = reduce(state, { envelope, seq, chain: sha256Hex(String(seq)), consensusNanos }, facts);
  }
  const settings = { tree: 'grown', tasks: addTasks(1), policy: { marginBp: 1 }, keys: { verifiers: VERIFIERS } };
  append(treeSettings(settings, sha256Hex('host')), { tasks: 161 });

  function add(index, [parentIndex, fate]) {
    const [node, parent] = [sha256Hex(`version ${index}`), state.versions[parentIndex]];
    const ids = { node, parent: parent?.id ?? 'root' };
    const about = { harness: node, area: AREAS[index % 7], motif: `idea-${index % 90}` };
    append({ type: 'NodeSubmitted', ...ids, hyp: `Change number ${index} passes more tasks.` }, { about });
    if (fate === 'withdrawn') return append({ type: 'StatusChanged', node });
    if (fate === 'blocked') return append({ type: 'NodeChecked', node, outcome: 'typecheck-failed' });

    const parentMedianBp = parent?.check?.candMedianBp ?? 3000;
    const deltaMedianBp = fate === 'accepted' ? gainBp : -Math.min(parentMedianBp, (index * 37) % 900);
    const [gained, lost] = fate === 'accepted' ? [9, 0] : [1, 4];
    const candMedianBp = parentMedianBp + deltaMedianBp;
    const numbers = { candMedianBp, parentMedianBp, deltaMedianBp, gained, lost, tokenDeltaBp: 0, results: node };
    const found = {
      tokensPerTask: 400 + index + ((index * 53) % 300),
      intervalBp: [deltaMedianBp - 200, deltaMedianBp + 200],
    };
    append({ type: 'NodeChecked', node, outcome: 'ok', ...numbers }, { found });
    for (const key of fate === 'pending' ? [] : VERIFIERS) {
      const results = fate === 'contested' ? sha256Hex('other') : node;
      append({ type: 'VerificationSigned', ...ids, ...numbers, results }, {}, key);
    }
  }
  for (const [index, child] of [[undefined, 'accepted'], ...children].entries()) add(index, child);
  return state;
}

const failure = (index) => (index % 41 === 0 ? FATES[2 + (index % 4)] : index % 5 === 0 ? 'blocked' : 'rejected');
const upTo = (count, child) => Array.from({ length: count - 1 }, (_, i) => child(i + 1));

export const SHAPES = {
  chain: (count) => upTo(count, (index) => [index - 1, 'accepted']),
  fan: (count) => upTo(count, (index) => [0, index === 7 ? 'accepted' : failure(index)]),
  /** Every author forks the head, and one in forty wins. */
  search: (count) => upTo(count, (index) => [index - 1 - ((index - 1) % 40), index % 40 ? failure(index) : 'accepted']),
};
