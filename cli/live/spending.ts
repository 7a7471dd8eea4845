// What every command that calls a model shares: its options, its one cap and the bill.
import { type Command, Option } from 'commander';
import { costText, DEFAULT_CAP_TOKENS } from '../../model/cap.ts';
import { DEFAULT_CONCURRENCY, LiveModel } from '../../model/model.ts';
import { connect } from '../../model/send.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Models, modelsOf, SAMPLE_MODEL } from '../../schema/settings.ts';
import { plural } from '../../schema/words.ts';
import { note } from '../print/output.ts';
import { integer } from '../session/command.ts';
import { type GivenPrice, parseDollars, parsePrice, pricesOf } from './prices.ts';

export interface SpendOptions {
  maxTokens?: number;
  maxUsd?: number;
  price?: GivenPrice[];
  concurrency: number;
}

export interface ModeOptions extends SpendOptions {
  mode: 'replay' | 'live';
}

const RETRY_NOTE_MS = 5000;

export function spendOptions(command: Command): Command {
  return command
    .optionsGroup('When it calls a model:')
    .option('--max-tokens <n>', `the cap over all its calls (default: ${DEFAULT_CAP_TOKENS})`, integer(1))
    .option('--max-usd <usd>', 'a cap in dollars instead; needs prices', parseDollars)
    .option(
      '--price <[model=]in,out>',
      "dollars for a million input and output tokens; repeatable (default: the tree's)",
      parsePrice,
    )
    .option('--concurrency <n>', 'how many calls at a time', integer(1, 64), DEFAULT_CONCURRENCY);
}

export const allowServedOption = (): Option =>
  new Option(
    '--allow-served <name>',
    "take replies that give this as the model's name, though the tape has another",
  ).argParser((name: string, names: string[] = []) => [...names, name]);

export function modeOptions(command: Command, live: string): Command {
  const mode = new Option('--mode <mode>', `live ${live}`).choices(['replay', 'live']).default('replay');
  return spendOptions(command.addOption(mode));
}

function liveModel({ maxTokens, maxUsd: usd, price, concurrency }: SpendOptions, settings: Models): LiveModel {
  const prices = pricesOf(settings, price);
  const unpriced = modelsOf(settings).find((model) => model !== SAMPLE_MODEL && !prices.has(model));
  if (usd && unpriced) {
    const form = prices.size > 0 ? `${unpriced}=IN,OUT` : 'IN,OUT';
    throw new PetriError(
      'bad-input',
      `--max-usd needs --price ${form}: the dollars for a million tokens, such as 3,15.`,
    );
  }
  let noted = 0;
  return new LiveModel(connect(process.env), {
    cap: { tokens: maxTokens ?? (usd ? undefined : DEFAULT_CAP_TOKENS), usd, prices },
    concurrency,
    onRetry({ failure }, pauseMs) {
      if (Date.now() - noted < RETRY_NOTE_MS) return;
      noted = Date.now();
      note(`A call failed (${failure.reason}). Trying again in ${Math.ceil(pauseMs / 1000)} s.`);
    },
  });
}

/** Runs a command's work under its cap, and says what was spent however the work ends. `settings` names all that it may call. */
export async function spending<T>(
  options: SpendOptions,
  settings: Models,
  work: (live: LiveModel) => Promise<T>,
): Promise<T> {
  const live = liveModel(options, settings);
  const bill = (): void => {
    const { spent, replies } = live;
    if (spent.inputTokens === 0) return;
    const count = (tokens: number): string => tokens.toLocaleString('en-US');
    const cached = spent.cacheRead ? ` (${count(spent.cacheRead)} from the provider's cache, which may bill less)` : '';
    const parts = `${count(spent.inputTokens)} in${cached}, ${count(spent.outputTokens)} out`;
    note(`Spent ${costText(spent)} on ${plural(replies, 'reply', 'replies')}: ${parts}.`);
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
  const { inputTokens, outputTokens, usd } = spent;
  return { replies, inputTokens, outputTokens, usd: cap.prices?.size ? usd : undefined };
}
