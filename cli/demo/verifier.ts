import { LRUCache } from 'lru-cache';
import type { Sandbox } from '../../sandbox/api.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import type { Signer } from '../../schema/keys.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../verifier/verify.ts';
import { keptObjects } from '../trials/in-tree.ts';
import { commandReplayer } from '../trials/replayer.ts';

function remembering<Job, Result>(run: (job: Job) => Promise<Result>): (job: Job) => Promise<Result> {
  const results = new LRUCache<string, Promise<Result>>({ max: 2000 });
  return (job) => {
    const key = sha256Hex(JSON.stringify(job));
    const result = results.get(key) ?? run(job);
    results.set(key, result);
    return result;
  };
}

/** A sandbox's results are pure, so a parent that several versions share needs to run only once. */
export function rememberingSandbox(sandbox: Sandbox): Sandbox {
  return {
    typecheck: remembering((job) => sandbox.typecheck(job)),
    solve: remembering((job) => sandbox.solve(job)),
    test: remembering((jobs) => sandbox.test(jobs)),
  };
}

/** Re-runs a version, and has each key sign until it has done so as many times as it is listed. */
export async function signInTurn(tree: AuditedTree, sandbox: Sandbox, id: string, signers: Signer[]): Promise<void> {
  await tree.sync();
  const version = await tree.resolve(id);
  const due = signers.filter((signer, i) => {
    const turn = signers.slice(0, i).filter((earlier) => earlier === signer).length;
    return version.votes.filter((vote) => vote.key === signer.pub).length <= turn;
  });
  if (due.length === 0) return;
  const replayer = tree.state.settings.commands && commandReplayer(tree.state, keptObjects(tree));
  const run = await rerun(tree, sandbox, version, undefined, replayer);
  for (const signer of due) await signReport(tree, signer, run);
}
