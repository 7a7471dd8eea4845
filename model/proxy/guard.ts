// Keeps a request from reaching the internet through the provider, and from being billed at rates that the cap does not know.
// What a request merely offers is left out, and what it cannot do without is refused.

import { isRecord } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import type { Dialect } from './dialects.ts';
import { Refusal } from './http.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';

/** No list could hold every model, so these alone are forbidden by name: those that search, and routers that may pick one. */
const SEARCHES =
  /(?<![a-z])(search|sonar|online|compound|deep-?(re)?search)(?![a-z])|^(perplexity|openrouter)\/|@preset/i;

/** The kinds of item in a conversation, and of part in a turn. */
const KINDS = new RegExp(
  `^(${[
    'message|reasoning|compaction|configuration_update|additional_tools|tool_search_(call|output)',
    '(function|custom_tool|local_shell|shell|apply_patch|computer)_call(_output)?',
    '((input|output|reasoning|summary)_)?text|refusal|(redacted_)?thinking|search_result',
    '(input_)?(image|file)|image_url|document|computer_screenshot|tool_(use|result|reference|addition|removal)',
  ].join('|')})$`,
);

/** These hold a tool's own arguments, which the provider takes as text. */
const ARGUMENTS = /^(input|arguments|actions?|operation)$/;
const ADDRESS = /(ur[li]|^images)$/i;
const OWN_CHOICES = /^(required|any|tool|function|custom|allowed_tools)$/;
const STANDARD_TIERS = /^(auto|default|flex|standard_only)$/;

const named = (name: unknown): string => JSON.stringify(oneLine(stringIn(name), 60));

function refuse(what: string, remedy = ''): never {
  throw new Refusal(`The proxy refuses ${what}, because a trial must not reach beyond its model.${remedy}`);
}

/** One request's check. It changes the body in place. */
export class Guard {
  /** What was left out, in sentences. */
  readonly notes: string[] = [];
  /** How many images and files the request holds. */
  media = 0;
  /** The bytes of its images, which say nothing of their tokens. */
  imageBytes = 0;
  readonly #dialect: Dialect;

  constructor(body: Json, dialect: Dialect) {
    this.#dialect = dialect;
    if (SEARCHES.test(stringIn(body.model))) refuse(`the model ${named(body.model)}, which may search the web`);
    if (body.conversation || body.prompt) refuse('a conversation or a prompt that the provider stores');
    this.#keepKnownFields(body);
    this.#keepLocalTools(body);
    this.#shortenCache(body);
    for (const field of [dialect.turns, 'system', 'instructions']) this.#visit(body[field], 'content');
  }

  #leaveOut(what: string): void {
    this.notes.push(`The proxy left ${what} out of a request.`);
  }

  #keepKnownFields(body: Json): void {
    const { fields, limits } = this.#dialect;
    for (const [field, value] of Object.entries(body)) {
      const dearer = field === 'service_tier' && !STANDARD_TIERS.test(stringIn(value));
      if (!dearer && (fields.has(field) || limits.includes(field))) continue;
      delete body[field];
      if (value) this.#leaveOut(`the field ${named(field)}`);
    }
    // A provider that compacts a conversation makes a second call, which it leaves out of the reply's count.
    const edits = objectsIn(objectIn(body.context_management).edits);
    const clearing = edits.filter(({ type }) => stringIn(type).startsWith('clear_'));
    if (clearing.length === edits.length) return;
    body.context_management = { edits: clearing };
    this.#leaveOut("the provider's compaction");
  }

  #localOnly(tools: unknown): Json[] {
    return objectsIn(tools).filter((tool) => {
      this.#shortenCache(tool);
      if (this.#dialect.isLocal(tool)) return true;
      this.#leaveOut(`the provider's tool ${named(tool.type ?? Object.keys(tool)[0])}`);
      return false;
    });
  }

  #keepLocalTools(body: Json): void {
    const offered = objectsIn(body.tools);
    const kept = this.#localOnly(offered);
    const choice = isRecord(body.tool_choice) ? body.tool_choice : { type: body.tool_choice ?? 'auto' };
    const free = choice.type === 'auto' || choice.type === 'none';
    const nameOf = (tool: Json): unknown => tool.name ?? objectIn(tool.function).name;
    const gone = offered.filter((tool) => !kept.includes(tool));
    const isChosen = (tool: Json): boolean => (choice.name ? nameOf(tool) === choice.name : tool.type === choice.type);
    const known = OWN_CHOICES.test(stringIn(choice.type)) || kept.some(({ type }) => type === choice.type);
    if (!free && (!known || gone.some(isChosen) || (gone.length > 0 && kept.length === 0)))
      refuse("a request that must use one of the provider's own tools");
    if (choice.tools) choice.tools = this.#localOnly(choice.tools);
    if (body.tools) body.tools = kept;
    if (gone.length === 0 || kept.length > 0) return;
    for (const field of ['tools', 'tool_choice', 'parallel_tool_calls']) delete body[field];
  }

  /** A write that is kept for an hour costs more than the listed price of a write. */
  #shortenCache(part: Json): void {
    const control = objectIn(part.cache_control);
    if (!control.ttl || control.ttl === '5m') return;
    delete control.ttl;
    this.#leaveOut("the cache's longer lifetime");
  }

  #visit(value: unknown, key: string): void {
    if (typeof value === 'string') this.#checkText(value, key);
    else if (Array.isArray(value)) for (const element of value) this.#visit(element, key);
    else if (isRecord(value)) this.#checkPart(value, key);
  }

  #checkPart(part: Json, key: string): void {
    const type = stringIn(part.type);
    if ((key === 'content' || key === 'output') && type && !KINDS.test(type))
      refuse(`input of the type ${named(type)}`);
    if (key === 'source' && !/^(base64|text|content)$/.test(type)) this.#refuseAddress();
    if (key === 'definition' && !this.#dialect.isLocal(part)) refuse(`the provider's tool ${named(type)}`);
    if (key === 'definition') return;
    if (key === 'source' && type === 'base64') this.#count(stringIn(part.data), stringIn(part.media_type));
    if (part.tools) part.tools = this.#localOnly(part.tools);
    this.#shortenCache(part);
    for (const field in part) if (field !== 'tools' && !ARGUMENTS.test(field)) this.#visit(part[field], field);
  }

  #checkText(text: string, key: string): void {
    const isAddress = ADDRESS.test(key) || /^file_?id$/i.test(key);
    if (isAddress && !text.startsWith('data:')) this.#refuseAddress();
    if (isAddress || /^file_?data$/i.test(key)) this.#count(text.replace(/^data:/, ''), text.slice(5, 11));
  }

  #count(data: string, mediaType: string): void {
    if (/^\s*[a-z][\w+.-]*:/i.test(data.slice(0, 40))) this.#refuseAddress();
    this.media++;
    if (mediaType.startsWith('image/')) this.imageBytes += data.length;
  }

  #refuseAddress(): never {
    refuse('an image or a file by its URL or id', ' Send its bytes in base64.');
  }
}
