// What every command that calls a model shares: its options, its one cap and the bill.
import { type Command, Option } from 'commander';
import { costText, DEFAULT_CAP_TOKENS, type Spent } from '../../model/cap.ts';
import { DEFAULT_CONCURRENCY, LiveModel } from '../../model/model.ts';
import { tariffOf } from '../../model/prices.ts';
import { connect } from '../../model/send.ts';
import { type Models, OWN_MODEL, SAMPLE_MODEL, tapedModels } from '../../schema/settings.ts';
import { plural } from '../../schema/words.ts';
import { note } from '../print/output.ts';
import { integer } from '../session/command.ts';
import { type GivenPrice, givenFor, parseDollars, parsePrice, pricingsOf } from './prices.ts';

export interface SpendOptions {
  maxTokens?: number;
  maxUsd?: number;
  price?: GivenPrice[];
  concurrency: number;
  /** Served names that the user takes for the command's models. */
  allowServed?: string[];
  /** A command harness may call any model, so `--price` may name any. */
  anyModel?: boolean;
}

export interface ModeOptions extends SpendOptions {
  mode: 'replay' | 'live';
}

const RETRY_NOTE_MS = 5000;

export function spendOptions(command: Command): Command {
  return command
    .optionsGroup('When it calls a model:')
    .option('--max-tokens <n>', `the cap over all its calls (default: ${DEFAULT_CAP_TOKENS})`, integer(1))
    .option('--max-usd <usd>', 'a cap in dollars instead', parseDollars)
    .option(
      '--price <[model=]in,out>',
      "dollars for a million input and output tokens, then optionally ,read=R,write=W for the cache; repeatable (default: the provider's list price, or else the tree's)",
      parsePrice,
    )
    .option('--concurrency <n>', 'how many calls at a time', integer(1, 64), DEFAULT_CONCURRENCY);
}

export const allowServedOption = (): Option =>
  new Option(
    '--allow-served <name>',
    "take replies that give this as the model's name, though earlier replies gave another",
  ).argParser((name: string, names: string[] = []) => [...names, name]);

export function modeOptions(command: Command, live: string): Command {
  const mode = new Option('--mode <mode>', `live ${live}`).choices(['replay', 'live']).default('replay');
  return spendOptions(command.addOption(mode));
}

/** A tree's commands may call any model. */
type Called = Models & { commands?: true };

/** A model under the command's cap. `settings` names those that it is known to call. */
export async function liveModel(options: SpendOptions, settings: Called | undefined): Promise<LiveModel> {
  const { maxTokens, maxUsd: usd, price, concurrency } = options;
  const pricings = settings && pricingsOf(settings, price, options.anyModel ?? settings.commands);
  let noted = 0;
  const live = new LiveModel(connect(process.env), {
    cap: { tokens: maxTokens ?? (usd ? undefined : DEFAULT_CAP_TOKENS), usd },
    tariffOf: (model) => tariffOf(model, pricings?.get(model) ?? { env: process.env, given: givenFor(model, price) }),
    concurrency,
    onRetry({ failure }, pauseMs) {
      if (Date.now() - noted < RETRY_NOTE_MS) return;
      noted = Date.now();
      note(`A call failed (${failure.reason}). Trying again in ${Math.ceil(pauseMs / 1000)} s.`);
    },
  });
  if (settings)
    await live.requirePrices(tapedModels(settings).filter((model) => model !== SAMPLE_MODEL && model !== OWN_MODEL));
  return live;
}

/** Runs a command's work under its cap, and says what was spent however the work ends. */
export async function spending<T>(
  options: SpendOptions,
  settings: Called | undefined,
  work: (live: LiveModel) => Promise<T>,
): Promise<T> {
  const live = await liveModel(options, settings);
  const bill = (): void => {
    const { spent, replies } = live;
    if (spent.inputTokens === 0) return;
    const count = (tokens: number): string => tokens.toLocaleString('en-US');
    const cached = [
      spent.cacheRead && `${count(spent.cacheRead)} read from the cache`,
      spent.cacheWritten && `${count(spent.cacheWritten)} written to the cache`,
    ].filter(Boolean);
    const input = `${count(spent.inputTokens)} in${cached.length > 0 ? ` (${cached.join(', ')})` : ''}`;
    const parts = `${input}, ${count(spent.outputTokens)} out`;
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

export type { Spent };

export function spentView({ replies, spent, cap }: LiveModel): Spent {
  const { inputTokens, outputTokens, cacheRead = 0, cacheWritten = 0, usd } = spent;
  return { replies, inputTokens, outputTokens, cacheRead, cacheWritten, usd: cap.prices?.size ? usd : undefined };
}
