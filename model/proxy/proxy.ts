// A command's only way to a model. The proxy holds the real key, applies the cap and records. docs/proxy.md has its rules.
import type { PetriError } from '../../schema/errors.ts';
import { type Environment, endpointFor, type ProtocolName } from '../endpoint.ts';
import { SILENCE_MS } from '../exchange.ts';
import type { LiveModel } from '../model.ts';
import { Sender } from '../send.ts';
import type { SameServer } from '../served.ts';
import { Cramped } from './call.ts';
import type { Playback } from './playback.ts';
import { type Seen, Session, type TrialOptions, voids } from './session.ts';

/** How many times in all a trial is run while a provider's fault voids it. */
const TRIES = 3;

const DUMMY_KEY = 'petri-proxy-holds-the-key';

/** The variables that lead a command to the proxy at `url`. */
export const proxyVariables = (url: string): Record<string, string> => ({
  OPENAI_BASE_URL: `${url}/v1`,
  OPENAI_API_BASE: `${url}/v1`,
  OPENAI_API_KEY: DUMMY_KEY,
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: DUMMY_KEY,
});

export interface ProxyOptions {
  /** It names the real servers and keys. */
  env: Environment;
  /** Holds every reply to the server that gave the earlier ones. */
  server?: SameServer;
  silenceMs?: number;
}

export interface ProxiedOptions extends TrialOptions {
  /** Gives the trial up. */
  signal?: AbortSignal | undefined;
  /** Hears why a trial starts again. */
  onVoid?: ((error: PetriError) => void) | undefined;
}

/** Runs a command from the start, with `socket` as its way out, and ends it when `signal` aborts. */
export type Work<T> = (way: { socket: string; signal: AbortSignal }) => Promise<T>;

/** `done` is what the work gave. It is absent only when there is a `fault`. */
export type Proxied<T> = Seen & { done?: T };

async function runIn<T>(session: Session, work: Work<T>, givenUp: AbortSignal | undefined): Promise<Proxied<T>> {
  const { socket, signal } = session;
  const giveUp = (): void => session.fail(givenUp?.reason);
  givenUp?.addEventListener('abort', giveUp);
  let ended: { done?: T } = {};
  try {
    await session.listen();
    ended = { done: await work({ socket, signal }) };
  } catch (error) {
    if (!signal.aborted) session.fail(error);
  } finally {
    givenUp?.removeEventListener('abort', giveUp);
  }
  return { ...(await session.close()), ...ended };
}

/** What gives a trial its replies: the providers, or a record. */
export type TrialProxy = Pick<ModelProxy, 'trial'>;

/** A proxy for one trial, which answers from a record. It has no key, and reaches no provider. */
export const replaying = (playback: Playback): TrialProxy => ({
  trial: (options, work) => runIn(new Session(playback, options), work, options.signal),
});

/** All the trials of one command, under its one cap. */
export class ModelProxy {
  readonly #live: LiveModel;
  readonly #options: ProxyOptions;
  readonly #senders = new Map<string, Sender>();

  constructor(live: LiveModel, options: ProxyOptions) {
    this.#live = live;
    this.#options = options;
  }

  /** Runs one trial, again if a provider's fault voids it. It rejects whenever the trial must not be scored. */
  async trial<T>(options: ProxiedOptions, work: Work<T>): Promise<Proxied<T>> {
    const givenUp = AbortSignal.any([this.#live.halted, ...(options.signal ? [options.signal] : [])]);
    let roomy = false;
    for (let tries = 1; ; ) {
      try {
        givenUp.throwIfAborted();
        const providers = { live: this.#live, senderFor: this.#senderFor, roomy };
        return await runIn(new Session(providers, options, this.#options.server), work, givenUp);
      } catch (error) {
        if (!voids(error) || givenUp.aborted || !(error instanceof Cramped || tries++ < TRIES)) throw error;
        roomy ||= error instanceof Cramped;
        options.onVoid?.(error);
      }
    }
  }

  /** A sender learns what form of request its server takes, so all trials share one for each model. */
  readonly #senderFor = (model: string, protocol: ProtocolName): Sender => {
    const { env, silenceMs = SILENCE_MS } = this.#options;
    const name = `${protocol} ${model}`;
    const known = this.#senders.get(name);
    if (known) return known;
    const sender = new Sender(model, { ...endpointFor(model, undefined, env), protocols: [protocol] }, silenceMs);
    this.#senders.set(name, sender);
    return sender;
  };
}
