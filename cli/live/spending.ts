// What every command that calls a model shares: its options, its one cap, the estimate and the bill.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { connect, type Send } from '../../bench/model/anthropic.ts';
import { capText, costText, DEFAULT_CAP_TOKENS, type Price, totalOf, usdOf } from '../../bench/model/cap.ts';
import { type Endpoint, parseEndpoint } from '../../bench/model/endpoint.ts';
import { DEFAULT_CONCURRENCY, LiveModel } from '../../bench/model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { estimateInputTokens, type ModelCall } from '../../schema/tape.ts';
import { plural } from '../../tree/views/words.ts';
import { note } from '../print/output.ts';
import { integer } from '../session/command.ts';

export interface SpendOptions {
  maxTokens?: number;
  maxUsd?: number;
  price?: Price;
  concurrency: number;
}

export interface ModeOptions extends SpendOptions {
  mode: 'replay' | 'live';
}

/** A guess at a reply's length, for a model that has not replied yet. */
const USUAL_OUTPUT_TOKENS = 1000;
const RETRY_NOTE_MS = 5000;

const amount = (text: string): number => Number(/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.exec(text)?.[1]);

function dollars(text: string): number {
  if (amount(text) > 0) return amount(text);
  throw new InvalidArgumentError('It must be an amount over 0, such as 2.50.');
}

function price(text: string): Price {
  const [input = Number.NaN, output = Number.NaN, ...rest] = text.split(',').map(amount);
  if (input + output > 0 && rest.length === 0) return { input, output };
  throw new InvalidArgumentError('It must be the dollars for a million input tokens and output tokens, such as 3,15.');
}

export function spendOptions(command: Command): Command {
  return command
    .optionsGroup('When it calls a model:')
    .option('--max-tokens <n>', `the cap over all its calls (default: ${DEFAULT_CAP_TOKENS})`, integer(1))
    .option('--max-usd <usd>', 'a cap in dollars instead; needs --price', dollars)
    .option('--price <in,out>', 'dollars for a million input tokens, and for a million output tokens', price)
    .option('--concurrency <n>', 'how many calls at a time', integer(1, 64), DEFAULT_CONCURRENCY);
}

export function modeOptions(command: Command, live: string): Command {
  const mode = new Option('--mode <mode>', `live ${live}`).choices(['replay', 'live']).default('replay');
  return spendOptions(command.addOption(mode));
}

/** Throws when the settings cannot reach any model. */
export function modelEndpoint(): Endpoint {
  return parseEndpoint({ apiKey: process.env.ANTHROPIC_API_KEY, baseUrl: process.env.ANTHROPIC_BASE_URL });
}

function liveModel({ maxTokens, maxUsd: usd, price, concurrency }: SpendOptions): LiveModel {
  if (usd && !price)
    throw new PetriError(
      'bad-input',
      '--max-usd needs --price IN,OUT: the dollars for a million tokens, such as 3,15.',
    );
  let connection: Promise<Send> | undefined;
  let noted = 0;
  // A command that turns out to need no call needs no key.
  const send: Send = async (model, call) => {
    connection ??= connect(modelEndpoint());
    return (await connection)(model, call);
  };
  return new LiveModel(send, {
    cap: { tokens: maxTokens ?? (usd ? undefined : DEFAULT_CAP_TOKENS), usd, price },
    concurrency,
    onRetry({ failure }, pauseMs) {
      if (Date.now() - noted < RETRY_NOTE_MS) return;
      noted = Date.now();
      note(`A call failed (${failure.reason}). Trying again in ${Math.ceil(pauseMs / 1000)} s.`);
    },
  });
}

/** Runs a command's work under its cap, and says what was spent however the work ends. */
export async function spending<T>(options: SpendOptions, work: (live: LiveModel) => Promise<T>): Promise<T> {
  const live = liveModel(options);
  const bill = (): void => {
    const { spent, cap, replies } = live;
    if (spent.inputTokens === 0) return;
    const parts = `${spent.inputTokens.toLocaleString('en-US')} in, ${spent.outputTokens.toLocaleString('en-US')} out`;
    note(`Spent ${costText(spent, cap)} on ${plural(replies, 'reply', 'replies')}: ${parts}.`);
  };
  process.once('exit', bill);
  try {
    return await work(live);
  } finally {
    process.off('exit', bill);
    bill();
  }
}

export interface Spent {
  replies: number;
  inputTokens: number;
  outputTokens: number;
  usd?: number;
}

export function spentView({ replies, spent, cap }: LiveModel): Spent {
  return { replies, ...spent, usd: cap.price && usdOf(spent, cap.price) };
}

export function noteEstimate(live: LiveModel, model: string, calls: readonly ModelCall[]): void {
  const usual = live.replies > 0 ? Math.ceil(live.spent.outputTokens / live.replies) : USUAL_OUTPUT_TOKENS;
  const cost = totalOf(
    calls.map((call) => ({ inputTokens: estimateInputTokens(call), outputTokens: Math.min(usual, call.maxTokens) })),
  );
  const spent = live.replies > 0 ? `, and ${costText(live.spent, live.cap)} are spent` : '';
  note(
    `Estimate: at least ${plural(calls.length, 'call')} to ${model}, about ${costText(cost, live.cap)} if a reply takes ${usual}. The cap is ${capText(live.cap)}${spent}.`,
  );
}
