// Records trials of a real agent and replays them as another machine would: on another date, under another kernel
// string, and with other temporary names. The scripted model copies random values from what its commands print.
import { join } from 'node:path';
import { commandRunner } from '../../bench/runners/command.ts';
import { replay } from '../../bench/runners/replay.ts';
import { commandScorer } from '../../bench/scorers/command.ts';
import { readCommandHarness } from '../../cli/files/command-harness.ts';
import { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import { connect } from '../../model/send.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { files } from '../../sandbox/command/testing/scratch.ts';
import { shellWord } from '../../schema/words.ts';

const mean = (by) => `mean() { echo $((($1 + $2) / ${by})); }`;
const FIXED = shellWord(mean(2));
const last = (text, pattern) => [...text.matchAll(new RegExp(pattern, 'g'))].at(-1)?.[1];
const offers = ({ tools = [] }, field) => JSON.stringify(tools).includes(`"${field}"`);

/** Each is the steps of one trial. A step is a command or a tool call, made from the request so far. */
const WAYS = {
  machine: [
    () => 'date; uname -a; ls -la . /tmp; python3 --version; python3 -c "print(object())"; time cat mean.sh',
    () => `echo ${FIXED} > mean.sh`,
  ],
  mktemp: [
    () => `d=$(mktemp -d); echo ${FIXED} > $d/fix; echo $d`,
    ({ text }) => `cp ${last(text, /(\/tmp\/tmp\.\w{10})/)}/fix mean.sh`,
  ],
  mkstemp: [
    () => `f=$(python3 -c "import tempfile; print(tempfile.mkstemp('.sh')[1])"); echo ${FIXED} > $f; echo "Saved $f."`,
    ({ text }) => `cat ${last(text, /(\/tmp\/tmp\w{8}\.sh)/)} > mean.sh`,
  ],
  commit: [
    () =>
      `git init -q /tmp/r; cd /tmp/r; echo ${FIXED} > f; git add f; git -c user.name=a -c user.email=a@b commit -qm "$(date +%N)"; git log --format='commit %H'; cd /app`,
    ({ text }) => `git -C /tmp/r show ${last(text, /commit ([\da-f]{8})/)}:f > mean.sh`,
  ],
  // Codex and Claude Code each have a way of their own to leave a command running.
  background: [
    ({ body }) => {
      if (offers(body, 'yield_time_ms'))
        return {
          name: 'exec_command',
          input: { cmd: `read go; echo ${FIXED} > mean.sh`, tty: true, yield_time_ms: 250 },
        };
      if (offers(body, 'run_in_background'))
        return { name: 'Bash', input: { command: `echo ${FIXED}`, run_in_background: true } };
      return `n=$(shuf -i 1000-9999 -n 1); echo ${FIXED} > /tmp/job.$n; echo "Started job $n"`;
    },
    ({ body, text }) => {
      if (offers(body, 'yield_time_ms'))
        return { name: 'write_stdin', input: { session_id: Number(last(text, /session ID (\d+)/)), chars: '\n' } };
      const file = last(text, /(\/tmp\/[\w/.-]+\.output)/) ?? `/tmp/job.${last(text, /Started job (\d+)/)}`;
      return `for i in 1 2 3 4 5 6 7 8 9; do [ -s ${file} ] || sleep 1; done; head -1 ${file} > mean.sh`;
    },
  ],
  wrong: [() => 'date +%s%N; mktemp', () => `echo ${shellWord(mean(4))} > mean.sh`],
};

/** aider has no tools, and shows the model what this prints. It fails until mean.sh names the file that it made. */
const PROBE = `[ -e "$(sed -n 's/^# //p' mean.sh)" ] || { date; uname -a; echo "Name $(mktemp) in a comment."; exit 1; }\n`;
export const AIDER_ARGS = ['--auto-test', '--test-cmd', 'sh probe.sh'];

export function copiesValues(request) {
  const { body, text, step } = request;
  const way = last(text, /the (\w+) way, please/);
  if (!body.tools?.length) {
    const lines = [mean(way === 'wrong' ? 4 : 2), `# ${last(text, /Name (\/tmp\/\S+) in/) ?? 'none'}`];
    const hasSeen = text.includes('mean() {');
    return { say: hasSeen ? `mean.sh\n\`\`\`\n${lines.join('\n')}\n\`\`\`` : 'Please add mean.sh to the chat.' };
  }
  const next = WAYS[way][step]?.(request);
  if (next) return { say: `This is step ${step + 1}.`, ...(next.name ? { call: next } : { run: next }) };
  const submit = 'COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT';
  return { say: 'It is done.', run: text.includes(submit) && `echo ${submit}` };
}

const taskOf = (way) => ({
  id: way,
  format: 'command',
  prompt: `The mean of two numbers comes out too low. Fix it the ${way} way, please.\n`,
  starter: files({ 'mean.sh': `${mean(3)}\n`, 'probe.sh': PROBE }),
  tests: files({ 'check.sh': '. ./mean.sh; [ "$(mean 2 4)" = 3 ]\n' }),
  test: 'sh check.sh',
});

const machine = (sandbox, TZ, through) => ({
  ...sandbox,
  run: (command) =>
    sandbox.run({ ...command, run: `exec ${through} bash -c ${shellWord(command.run)}`, env: { ...command.env, TZ } }),
});

/** `state` is the folder that keeps the installs. */
export function replayBench(state, env) {
  const sandbox = openSandbox({ cache: join(state, 'sandbox') });
  const scorer = commandScorer(sandbox);
  // The two time zones are 26 hours apart, so they never have the same date.
  const recorders = machine(sandbox, 'Etc/GMT+12', '');
  const verifiers = machine(sandbox, 'Etc/GMT-14', 'setarch --uname-2.6');
  const live = new LiveModel(connect(env), { cap: { tokens: 1e9 } });
  const runner = commandRunner(recorders, new ModelProxy(live, { env }));
  const scoreOf = async (task, trial) => (trial.fault ? 0 : (await scorer.score(task, trial)).scoreBp);
  const entrantOf = async (dir, model) => ({ harness: await readCommandHarness(dir, dir, { hidden: [] }), model });

  /** Records the nth trial. Its `replayAs` replays it as a trial of any harness and model. */
  return async function record(dir, model, n) {
    const ways = Object.keys(WAYS);
    const task = taskOf(ways[(n + 1) % ways.length]);
    const trial = await runner.run(await entrantOf(dir, model), task, n);
    async function replayAs(asDir = dir, asModel = model) {
      const found = await replay(verifiers, await entrantOf(asDir, asModel), task, trial);
      return { ...found, scoreBp: await scoreOf(task, found.trial) };
    }
    return { way: task.id, trial, scoreBp: await scoreOf(task, trial), replayAs };
  };
}
