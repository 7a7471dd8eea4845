// The scorer of a text task that was exported to Harbor. It prints the reward, and says on stderr what fell short.
import { existsSync, readFileSync } from 'node:fs';
import { textScorer } from '../../../bench/scorers/text.ts';
import { timeLimit } from '../../local/time-limit.ts';

const [answer = ''] = process.argv.slice(2);
const task = JSON.parse(readFileSync(new URL('scored.json', import.meta.url), 'utf8'));
const output = existsSync(answer) ? readFileSync(answer, 'utf8') : '';
const trial = { run: 0, output, files: [], transcript: [], usage: { inputTokens: 0, outputTokens: 0 } };
const { scoreBp, why = '' } = await textScorer(timeLimit).score(task, trial);
console.error(why);
console.log(scoreBp / 10_000);
