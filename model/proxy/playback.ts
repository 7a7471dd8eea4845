// Answers a command's calls from a trial's record, with no key and no provider, and says whether the command went the
// recorded way. docs/proxy.md has the rules.
import type { Billed } from '../../schema/derived.ts';
import { isRecord } from '../../schema/parse.ts';
import type { ChatMessage } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { billedFor } from '../answer.ts';
import type { Received } from '../protocol.ts';
import { holdsError } from '../server-error.ts';
import { modelIdOf } from './call.ts';
import { type Conversation, conversationIn } from './chats.ts';
import { type Dialect, dialectAt } from './dialects.ts';
import { type Difference, differencesOf, judge, shapeOf, type Texts, wordsIn } from './drift.ts';
import { Guard } from './guard.ts';
import { Refusal, reading, type Told } from './http.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';
import { eventsIn, LiveValues } from './live-values.ts';
import type { RecordedCall } from './record.ts';
import { StoredResponses } from './stored.ts';

/** A request, as the texts that are compared. */
interface Asked {
  /** The protocol, whether it streams, and how many turns the model has had. A call is found among those that share it. */
  kind: string;
  /** Petri's id for the model. */
  model: string;
  /** Its other fields, such as the temperature and its tools' names, as JSON. */
  settings: Map<string, string>;
  /** Its system prompt, and its tools. */
  instructions: string[];
  /** The model's turns, and the turns between them. */
  said: string[];
  shown: string[];
}

/** These hold the conversation, or name a session. */
const NO_SETTING =
  /^(model|messages|input|system|instructions|functions|(client_)?metadata|prompt_cache_key|user|safety_identifier)$/;
/** A harness may draw a seed, or work its limit out from the prompt's length. */
const MAY_BE_COMPUTED = /^(seed|max_\w*tokens)$/;

function leavesOf(value: unknown, key = ''): string[] {
  if (typeof value !== 'object' || value === null) return [key === 'description' ? String(value) : `${key} ${value}`];
  return Object.entries(value).flatMap(([field, inner]) => leavesOf(inner, Array.isArray(value) ? key : field));
}

function textOf(turn: ChatMessage, before: ChatMessage | undefined): string {
  if (turn.role === 'assistant')
    return [turn.content, ...(turn.toolCalls ?? []).map((call) => `${call.name} ${call.arguments}`)].join('\n');
  // Tools that run side by side may end in any order.
  const order = (before?.role === 'assistant' && before.toolCalls?.map(({ id }) => id)) || [];
  const results = (turn.toolResults ?? []).toSorted((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  return [...results.map(({ content }) => content), turn.content].join('\n');
}

/** One side's requests, in the order that they came. */
class Requests {
  readonly #stored = new StoredResponses();
  /** Each request repeats the one before, so a text is held once. */
  readonly #texts = new Map<string, string>();

  /** `hear` takes the events of its reply. A request that the proxy refuses is compared as it was written. */
  read(dialect: Dialect, text: string): { asked: Asked; sent?: Conversation; hear?: (event: Json) => void } {
    try {
      return reading(text, (body) => {
        const hear = dialect.name === 'responses' ? this.#stored.resolve(body) : undefined;
        new Guard(body, dialect);
        const sent = conversationIn(body);
        return { asked: this.#asked(dialect, body, sent), sent, hear };
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { asked: { kind: 'refused', model: '', settings: new Map(), instructions: [], said: [], shown: [text] } };
    }
  }

  #asked(dialect: Dialect, body: Json, { system = '', messages, tools }: Conversation): Asked {
    const once = (text: string): string => this.#texts.get(text) ?? this.#texts.set(text, text).get(text) ?? text;
    const turnsOf = (role: string): string[] =>
      messages.flatMap((turn, i) => (turn.role === role ? once(textOf(turn, messages[i - 1])) : []));
    const offered = objectsIn(JSON.parse(tools?.[0]?.inputSchema ?? '[]'));
    const names = offered.map((tool) => objectIn(tool.function ?? tool).name).sort();
    const settings = Object.entries({ ...body, tools: names }).filter(([field]) => !NO_SETTING.test(field));
    const described = offered.map((tool) => leavesOf(tool).join('\n')).sort();
    const said = turnsOf('assistant');
    return {
      kind: [dialect.name, body.stream === true, said.length].join(),
      model: modelIdOf(dialect, stringIn(body.model)),
      settings: new Map(settings.map(([field, value]) => [field, JSON.stringify(value)])),
      instructions: [once(system), once(described.join('\n'))],
      said,
      shown: turnsOf('user'),
    };
  }
}

/** What a recorded reply holds, and whether it is all there. */
function readReply(call: RecordedCall, dialect: Dialect): { received: Received; whole: boolean } {
  const reader = dialect.reader();
  const events = eventsIn({ ...call, reply: (call.withheld ?? '') + call.reply }).filter(isRecord);
  try {
    for (const event of call.status === 200 ? events : []) {
      if (holdsError(event)) return { received: reader.received, whole: false };
      if (call.contentType === 'text/event-stream') reader.readEvent(event);
      else reader.readWhole(event);
    }
  } catch {
    return { received: reader.received, whole: false };
  }
  return { received: reader.received, whole: reader.received.stopReason !== undefined };
}

/** Where a server counted nothing the bill is an estimate from the text, which hiding the key may have changed a little. */
const ESTIMATE_SLACK = 32;

/** Whether a call's bill is what its reply says. One that failed midway is billed for the most that it could have used. */
function isTrueBill(call: RecordedCall, dialect: Dialect, asked: Asked, sent: Conversation | undefined): boolean {
  const { received, whole } = readReply(call, dialect);
  const { counts } = received;
  const { inputTokens = 0, outputTokens = 0, cacheRead = 0, cacheWritten = 0 }: Partial<Billed> = call.billed ?? {};
  if (call.billed && call.model !== asked.model) return false;
  if (cacheRead !== counts.cacheRead || cacheWritten !== counts.cacheWritten) return false;
  if (!whole || !sent) return inputTokens >= counts.input && outputTokens >= counts.output;
  const due = billedFor({ ...sent, maxTokens: 1 }, received);
  return (
    Math.abs(inputTokens - due.inputTokens) <= (counts.input ? 0 : ESTIMATE_SLACK) &&
    Math.abs(outputTokens - due.outputTokens) <= (counts.output ? 0 : ESTIMATE_SLACK)
  );
}

const paired = (a: readonly string[], b: readonly string[]): [string, string][] =>
  Array.from({ length: Math.max(a.length, b.length) }, (_, i) => [a[i] ?? '', b[i] ?? '']);

function inWords({ was, now }: Pick<Difference, 'was' | 'now'>): string {
  const [recorded, live] = [was, now].map((line) => line !== undefined && JSON.stringify(oneLine(line, 160)));
  if (recorded && live) return `it has ${recorded} where this harness sends ${live}`;
  return recorded ? `it has the line ${recorded}, which this harness does not send` : `it lacks the line ${live}`;
}

interface Taped {
  call: RecordedCall;
  asked: Asked;
}

/** Why a replay did not go the recorded way. */
export interface Astray {
  /** Whether the record cannot be an honest one of this harness, on this task and this model. */
  foreign: boolean;
  why: string;
}

export class Playback {
  /** How many lines of the requests differed from the record in more than times, names and machines. */
  drift = 0;
  /** Whether the command asked for more than the record holds. */
  ranOut = false;
  readonly #texts: Texts;
  readonly #timedOut: boolean;
  readonly #unused = new Set<Taped>();
  readonly #requests = new Requests();
  readonly #values = new LiveValues();
  /** The live texts that each recorded one has been compared with. */
  readonly #compared = new Map<string, Set<string>>();
  readonly #shapes = new Map<string, Set<string>>();
  #answered = 0;
  #astray: Astray | undefined;

  /** `timedOut` says that the recorded trial was ended by its time limit, so that its record stops short. */
  constructor(calls: readonly RecordedCall[], texts: Texts, timedOut = false) {
    this.#texts = texts;
    this.#timedOut = timedOut;
    const recorded = new Requests();
    for (const call of calls) {
      const dialect = call.method === 'POST' ? dialectAt(call.path) : undefined;
      if (!dialect && call.billed) this.#stop(true, `Call ${call.index + 1} is billed, and asked no model.`);
      if (!dialect) continue;
      const { asked, sent, hear } = recorded.read(dialect, call.request);
      if (hear) eventsIn(call).map(objectIn).forEach(hear);
      if (!isTrueBill(call, dialect, asked, sent))
        this.#stop(true, `The bill of call ${call.index + 1} is not what its reply says.`);
      this.#unused.add({ call, asked });
    }
  }

  /** Why the replay has failed so far, if it has. Before the command starts, that is a record that cannot be true. */
  get astray(): Astray | undefined {
    return this.#astray;
  }

  /** Why the replay failed, once the command has ended. */
  end(): Astray | undefined {
    // The recorded command left some calls itself, so whether it makes them is a matter of time.
    const left = [...this.#unused].filter(({ call }) => call.billed && !call.hungUp).length;
    if (left > 0 && !this.ranOut) this.#stop(false, `It ended with ${plural(left, 'recorded call')} not made.`);
    return this.#astray;
  }

  /** The recorded call for a request, with live values in its reply. Nothing means that the command need not go on. */
  answer(dialect: Dialect, text: string): RecordedCall | undefined {
    const { asked, hear } = this.#requests.read(dialect, text);
    const opens = this.#answered === 0;
    const found = this.#nearest(asked, opens);
    this.ranOut ||= !found || (this.#timedOut && this.#unused.size === 1 && (found.call.hungUp ?? !found.call.status));
    if (!found && (opens || !this.#timedOut))
      this.#stop(false, `The record has no reply to its call ${this.#answered + 1}.`);
    if (found) this.#compare(found, asked, opens);
    if (!found || this.ranOut || this.#astray) return undefined;
    this.#unused.delete(found);
    this.#answered++;
    const told: Told = this.#values.into(found.call);
    if (hear) eventsIn(told).map(objectIn).forEach(hear);
    return { ...found.call, ...told };
  }

  #stop(foreign: boolean, why: string): void {
    if (!this.#astray || (foreign && !this.#astray.foreign)) this.#astray = { foreign, why };
  }

  #saidTheSame(recorded: Asked, live: Asked): boolean {
    const plain = (text: string): string => shapeOf(wordsIn(this.#values.blank(text)).join(' '));
    return paired(recorded.said, live.said).every(([was, now]) => was === now || plain(was) === plain(now));
  }

  /** A first request that is like none in the record is set beside the record's first, to say how they differ. */
  #nearest(live: Asked, opens: boolean): Taped | undefined {
    const unused = [...this.#unused];
    const alike = unused.filter(({ asked }) => asked.kind === live.kind && this.#saidTheSame(asked, live));
    const candidates = alike.length === 0 && opens ? unused.slice(0, 1) : alike;
    if (candidates.length < 2) return candidates[0];
    const textsOf = ({ model, instructions, said, shown }: Asked): string[] => [
      model,
      ...instructions,
      ...said,
      ...shown,
    ];
    const ranked = candidates.map((taped) => ({
      taped,
      far: paired(textsOf(taped.asked), textsOf(live)).reduce((sum, [was, now]) => sum + this.#distance(was, now), 0),
      // A command that gave up on a call sent it again, and went on from the second reply.
      left: Number(taped.call.hungUp ?? taped.call.status !== 200),
    }));
    return ranked.sort((a, b) => a.far - b.far || a.left - b.left)[0]?.taped;
  }

  #compare({ call, asked: recorded }: Taped, live: Asked, opens: boolean): void {
    const foreign = (how: string): void => this.#stop(true, `Call ${call.index + 1} is not this harness's: ${how}.`);
    if (recorded.model !== live.model)
      foreign(`it asks ${oneLine(recorded.model, 80)}, where this harness asks ${oneLine(live.model, 80)}`);
    for (const field of new Set([...recorded.settings.keys(), ...live.settings.keys()])) {
      const [was, now] = [recorded, live].map(({ settings }) => settings.get(field));
      const isComputed = was && now && MAY_BE_COMPUTED.test(field) && !this.#texts.own.has([now]);
      const [before, after] = [was, now].map((value) => value && `${field}: ${value}`);
      if (was !== now && !isComputed) foreign(inWords({ was: before, now: after }));
    }
    const parts = [
      ...paired(recorded.instructions, live.instructions),
      ...paired(recorded.shown, live.shown),
      // A harness may open with turns that it wrote for the model, as examples.
      ...(opens ? paired(recorded.said, live.said) : []),
    ];
    const place = opens ? 'opening' : live.said.length === 0 ? 'prompt' : 'turn';
    for (const [was, now] of parts) {
      const differences = this.#newDifferences(was, now);
      if (differences.length === 0) continue;
      const { another, unexplained } = judge(differences, this.#texts, place);
      const [odd] = unexplained;
      if (another) foreign(inWords(another));
      // That may be the machine's doing, so it is no charge against the recorder. But it is no replay of this harness.
      else if (odd && opens) this.#stop(false, `Call ${call.index + 1} opens otherwise: ${inWords(odd)}.`);
      this.drift += unexplained.length;
      this.#values.learn(differences, [...live.instructions, ...live.shown].join('\n'));
    }
    if (recorded.kind !== live.kind) foreign('it has another protocol, or other turns');
  }

  /** How many lines only one of two texts has, leaving times and names aside. */
  #distance(was: string, now: string): number {
    if (was === now) return 0;
    const [ours, theirs] = [this.#linesOf(was), this.#linesOf(now)];
    const shared = [...ours].filter((line) => theirs.has(line)).length;
    // Of two requests that differ only in a number, the one with the very same text is nearer.
    return 0.001 + ours.size + theirs.size - 2 * shared;
  }

  #linesOf(text: string): Set<string> {
    const lines = this.#shapes.get(text) ?? new Set(text.split('\n').map(shapeOf));
    this.#shapes.set(text, lines);
    return lines;
  }

  #newDifferences(was: string, now: string): Difference[] {
    const known = this.#compared.get(was) ?? new Set();
    if (was === now || known.has(now)) return [];
    this.#compared.set(was, known.add(now));
    return differencesOf(was, now);
  }
}
