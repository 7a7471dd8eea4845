// What the harness's prelude and the host send each other, as JSON.
import type { ChatMessage, ModelCall, Reply } from '../../../../schema/tape.ts';
import type { Refusal } from '../host.ts';

/** With `said`, it is the reply that this run got at that place. */
export type HistoryMessage = ChatMessage & { said?: number };

/** The signal `complete`, and the start of a chat. */
export interface ModelAsk {
  settings: Omit<ModelCall, 'messages'>;
  messages: HistoryMessage[];
  label?: string;
  role?: string;
}

/** The signal `turn`. Only a chat's first turn has `opening`, so no turn crosses twice. */
export interface TurnAsk {
  chat: number;
  opening?: ModelAsk;
  turn: Extract<ChatMessage, { role: 'user' }>;
}

/** `said` is its place among the replies of the run. */
export type ModelAnswer = Pick<Reply, 'text' | 'stopReason' | 'inputTokens' | 'outputTokens' | 'toolCalls'> & {
  said: number;
};

export type Answered<T> = { value: T } | { refusal: Refusal };
