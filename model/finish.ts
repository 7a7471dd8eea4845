// Which replies are finished. These are the only ones that are kept, so a word that no list here has is no finish.

/** The reply stopped because the server's context was full. */
export const CONTEXT_FULL = 'model_context_window_exceeded';

/** A harness sees the first word of a row, whichever of them the server used. */
const FINISHES = [
  ['end_turn', 'stop', 'eos', 'eos_token', 'complete', 'completed'],
  ['tool_use', 'tool_calls', 'tool_call'],
  ['stop_sequence'],
  ['max_tokens', 'length', 'max_output_tokens'],
  ['refusal', 'content_filter'],
  [CONTEXT_FULL, 'model_length'],
];

export const finishNamed = (word: string): string | undefined =>
  FINISHES.find((words) => words.includes(word.toLowerCase()))?.[0];
