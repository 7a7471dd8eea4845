// A sealed tree in memory. Its looks go through the real rules, but their results are given and nothing is encrypted.
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { sha256Hex } from '../../schema/bytes.ts';
import { contentId } from '../../schema/ids.ts';
import { headOf } from '../rules/survey.ts';
import { memoryTree, pubs } from './memory-tree.ts';

export const TOTALS = { scoreBp: 6000, headScoreBp: 4000, gained: 12, lost: 1, pBp: 3, tokenDeltaBp: 0 };
export const PASS = { passed: true, results: sha256Hex('pass'), totals: TOTALS };
export const FAIL = { passed: false, results: sha256Hex('fail') };

const PART = { protocol: 'petri/sealed/1', data: 'AAAA' };

export const grantsTo = async (names) => (await pubs(names)).map((key) => ({ key, wrapped: 'AAAA' }));

export async function sealedTree({ looks = 3, verifiers = ['first', 'second', 'third'], ...given } = {}) {
  const identity = await generateX25519Identity();
  const recipient = await identityToRecipient(identity);
  const sealed = { tasks: 40, runs: 15, looks, commitment: sha256Hex('tasks'), recipient, parts: [contentId(PART)] };
  const tree = await memoryTree({ verifiers, sealed, grants: await grantsTo(['owner', ...verifiers]), ...given });
  tree.store(PART);
  const send = (by, type, fields) => tree.append(by, { type, genesis: tree.state.genesis, ...fields });

  tree.send = send;
  tree.open = (version, by = 'owner', fields = {}) => {
    const place = { look: tree.state.sealed.looks.length + 1, head: headOf(tree.state).id };
    return send(by, 'LookOpened', { node: version.id, ...place, ...fields });
  };
  tree.recorded = (version, by = 'owner') => send(by, 'LookRecorded', { node: version.id });
  tree.abandon = (version, by = 'owner') => send(by, 'LookAbandoned', { node: version.id });
  tree.reveal = (fields = {}, by = 'owner') => send(by, 'SealedKeyRevealed', { identity, ...fields });
  tree.report = async (version, by, result) => {
    const [key] = await pubs([by]);
    const earlier = version.look?.reports.filter((report) => report.key === key).length ?? 0;
    return send(by, 'LookSigned', { node: version.id, earlier, ...result });
  };

  /** A verified candidate whose look is open and recorded. */
  tree.looking = async (passes = 8, idea = {}) => {
    const version = await tree.settle(passes, idea);
    await tree.vote(version, 'third');
    await tree.open(version);
    await tree.recorded(version);
    return version;
  };
  tree.looked = async (result, passes, idea) => {
    const version = await tree.looking(passes, idea);
    for (const name of ['first', 'second']) await tree.report(version, name, result);
    return version;
  };
  return tree;
}
