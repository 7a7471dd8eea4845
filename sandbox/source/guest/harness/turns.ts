// A chat's tools and turns, between the contract's shapes and those that are hashed.
import type { ToolCall, Turn } from '../../../../harness/contract.ts';
import type * as tape from '../../../../schema/tape.ts';
import { fieldsOf, listOf, oneOf, optional, type Reader, refuse, text } from './readers.ts';
import type { HistoryMessage, TurnAsk } from './wire.ts';

/** The turns that a model really said, so that one which is passed on as history keeps its provider's payload. */
export const saidAt = new WeakMap<object, number>();

const word: Reader<string> = (value, name) =>
  typeof value === 'string' && /^[\w-]{1,64}$/.test(value)
    ? value
    : refuse(name, 'up to 64 letters, digits, hyphens or underscores', value);

const flag: Reader<boolean> = (value, name) =>
  typeof value === 'boolean' ? value : refuse(name, 'true or false', value);

const json: Reader<string> = (value, name) =>
  JSON.stringify(value)?.toWellFormed() ?? refuse(name, 'a JSON value', value);

const objectSchema: Reader<string> = (value, name) =>
  fieldsOf(value, name)('type', (type) => type) === 'object'
    ? json(value, name)
    : refuse(name, "a JSON Schema of the type 'object'", value);

const tool: Reader<tape.Tool> = (value, name) => {
  const field = fieldsOf(value, name);
  return {
    name: field('name', word),
    description: field('description', text),
    inputSchema: field('inputSchema', objectSchema),
  };
};

export const tools: Reader<tape.Tool[] | undefined> = (value, name) => {
  const all = optional(listOf(tool))(value, name) ?? [];
  const names = all.map((one) => one.name);
  if (new Set(names).size < names.length) refuse(name, 'tools with different names', names);
  return all.length > 0 ? all : undefined;
};

const toolResult: Reader<tape.ToolResult> = (value, name) => {
  const field = fieldsOf(value, name);
  return {
    id: field('id', text),
    content: field('content', text),
    isError: field('isError', optional(flag)) || undefined,
  };
};

const toolCall: Reader<tape.ToolCall> = (value, name) => {
  const field = fieldsOf(value, name);
  return {
    id: field('id', text),
    name: field('name', text),
    arguments: field('malformed', optional(text)) ?? field('input', json),
  };
};

export const userTurn: Reader<TurnAsk['turn']> = (value, name) => {
  if (typeof value === 'string') return { role: 'user', content: text(value, name) };
  if (!Array.isArray(value) || value.length === 0) refuse(name, 'a string, or at least one tool result', value);
  return { role: 'user', content: '', toolResults: listOf(toolResult)(value, name) };
};

export const historyTurn: Reader<HistoryMessage> = (value, name) => {
  const field = fieldsOf(value, name);
  if (field('role', oneOf(['user', 'assistant'])) === 'user') return field('content', userTurn);
  const calls = field('toolCalls', optional(listOf(toolCall)));
  const toolCalls = calls?.length ? calls : undefined;
  return { role: 'assistant', content: field('content', text), toolCalls, said: saidAt.get(Object(value)) };
};

/** Providers refuse a turn that leaves a tool call unanswered, or answers one that was not made. */
export function requireAnswers(before: tape.ChatMessage | undefined, turn: tape.ChatMessage, name: string): void {
  const asked = before?.role === 'assistant' ? (before.toolCalls ?? []).map(({ id }) => id) : [];
  const given = turn.role === 'user' ? (turn.toolResults ?? []).map(({ id }) => id) : [];
  if (asked.length === given.length && asked.every((id) => given.includes(id))) return;
  if (asked.length === 0) throw new TypeError(`${name} holds tool results, but the turn before it called no tool.`);
  throw new TypeError(`${name} must be one result for each of the tool calls before it: ${asked.join(', ')}.`);
}

function parsedCall({ id, name, arguments: written }: tape.ToolCall): ToolCall {
  try {
    return { id, name, input: JSON.parse(written) };
  } catch {
    return { id, name, input: undefined, malformed: written };
  }
}

export const parsedCalls = (calls: tape.ToolCall[] = []): ToolCall[] => calls.map(parsedCall);

/** A turn as the harness sees it. It is frozen, because changing it would change nothing that is sent. */
export function shownTurn(message: HistoryMessage): Turn {
  if (message.role === 'user') return Object.freeze({ role: 'user', content: message.toolResults ?? message.content });
  const turn = Object.freeze({
    role: message.role,
    content: message.content,
    toolCalls: parsedCalls(message.toolCalls),
  });
  if (message.said !== undefined) saidAt.set(turn, message.said);
  return turn;
}
