// The host's check of prompts and harnesses on text tasks.
import { expect, test } from 'vitest';
import { promptCall } from '../../../bench/runners/prompt.ts';
import { questionFor } from '../../../bench/scorers/judge.ts';
import { textTask } from '../../../bench/testing/task-files.ts';
import { createTree, postReplies, submitRoot } from '../../../client/owner.ts';
import { requestId } from '../../../schema/slots.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { rerun } from '../../../verifier/verify.ts';
import { BODIES, CONTRACT, indexFile, keyNamed } from '../../kits/host.ts';

/** With the model's answer. The last two score 50% and 70%, and the pattern before them runs out of fuel. */
const ROWS = [
  ['exact', 'Straße', 'STRASSE'],
  ['contains', 'Paris', 'It is Rome.'],
  ['number', '1234.5', 'The answer is 1.234,5 €.'],
  ['regex', '^(x+x+)+y', 'x'.repeat(60)],
  ['json', '{"a": 1, "b": 2}', '{"a": 1}'],
  ['judge', 'Paris', 'Paris, France'],
];
const tasks = ROWS.map(([scorer, expected]) => textTask({ id: scorer, prompt: `For ${scorer}`, scorer, expected }));

const replyIn = (request, text, inputTokens) => ({
  ...{ request, run: 0, repeat: 0, text, stopReason: 'end_turn' },
  ...{ inputTokens, outputTokens: 1 },
});

export function text(host) {
  test.each([
    ['prompt', [{ path: 'harness/prompt.md', contents: '' }], tasks],
    ['code', [CONTRACT, indexFile(BODIES.root)], tasks.slice(-2)],
  ])("a %s root is scored once the judge's reply is on tape, and a verifier agrees", async (kind, harness, bench) => {
    const { client, sandbox } = host;
    const owner = await keyNamed('owner');
    const tree = `text-${kind}`;
    const settings = await createTree(client, owner, { tree, tasks: bench, model: 'sample', judge: 'grader', runs: 1 });
    const answers = tasks.map((task, i) =>
      replyIn(requestId('sample', promptCall({ system: '' }, task)), ROWS[i][2], 9),
    );
    await postReplies(client, owner, settings, answers, 'sample');
    const id = await submitRoot(client, owner, settings, harness);
    expect(await client.checked(tree, id)).toMatchObject({ code: 'NOT_SCORED', missingReplies: 1 });

    const { request } = questionFor('grader', tasks.at(-1), 'Paris, France', 0).slot(0);
    await postReplies(client, owner, { ...settings, model: 'grader' }, [replyIn(request, 'GRADE: 7', 5000)], 'sample');
    const root = await client.checked(tree, id);
    expect(root).toMatchObject({ scoreBp: kind === 'prompt' ? 5333 : 6000, tokensPerTask: 10 });
    expect(root.tasks.map(({ outcomes }) => outcomes[0])).toEqual(
      ['pass', 'fail', 'pass', 'timeout', 'fail', 'fail'].slice(-bench.length),
    );
    const audited = await AuditedTree.open(client, tree);
    expect((await rerun(audited, sandbox, await audited.resolve(id))).differences).toEqual([]);
  });
}
