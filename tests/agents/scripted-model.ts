// A scripted model that real agents can work with, in all three protocols, streamed or not. It shares no code with Petri.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

/** A real stream cuts its text anywhere. */
const pieces = (text) => text.match(/.{1,7}/gs) ?? [];

/** Each gives a reply as a whole answer and as the events of a stream. `call` is `{id, name, input}`. */
const PROTOCOLS = {
  completions({ model }, { say, call }, [input, output]) {
    const tool_calls = call && [
      { index: 0, id: call.id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.input) } },
    ];
    const message = { role: 'assistant', content: say, tool_calls };
    const deltas = [
      { role: 'assistant', content: '' },
      ...pieces(say).map((content) => ({ content })),
      ...(tool_calls ?? []).flatMap(({ function: { name, arguments: json }, ...rest }) => [
        { tool_calls: [{ ...rest, function: { name, arguments: '' } }] },
        ...pieces(json).map((piece) => ({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
      ]),
    ];
    const finish_reason = call ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    const head = { id: `chat-${input}`, created: 1, model, object: 'chat.completion.chunk' };
    return {
      whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
      events: [
        ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
        { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
        { ...head, choices: [], usage },
      ],
      end: 'data: [DONE]\n\n',
    };
  },
  responses({ model }, { say, call }, [input_tokens, output_tokens]) {
    const content = [{ type: 'output_text', text: say, annotations: [] }];
    const message = { type: 'message', id: `msg_${input_tokens}`, role: 'assistant', status: 'completed', content };
    const called = call && { id: `fc_${call.id}`, call_id: call.id, name: call.name, status: 'completed' };
    const output = [
      message,
      ...(call ? [{ type: 'function_call', ...called, arguments: JSON.stringify(call.input) }] : []),
    ];
    const usage = { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
    const whole = {
      id: `resp_${input_tokens}`,
      object: 'response',
      created_at: 1,
      model,
      status: 'completed',
      output,
      usage,
    };
    const events = output.flatMap((item, output_index) => [
      { type: 'response.output_item.added', output_index, item: item.content ? { ...item, content: [] } : item },
      ...pieces(item.content ? say : '').map((delta) => ({
        ...{ type: 'response.output_text.delta', item_id: item.id, output_index, delta },
      })),
      { type: 'response.output_item.done', output_index, item },
    ]);
    const begun = { ...whole, status: 'in_progress', output: [], usage: null };
    return {
      whole,
      events: [
        { type: 'response.created', response: begun },
        ...events,
        { type: 'response.completed', response: whole },
      ],
    };
  },
  messages({ model }, { say, call }, [input_tokens, output_tokens]) {
    const content = [{ type: 'text', text: say }, ...(call ? [{ type: 'tool_use', ...call }] : [])];
    const stop_reason = call ? 'tool_use' : 'end_turn';
    const usage = { input_tokens, output_tokens };
    const whole = { id: `msg_${input_tokens}`, type: 'message', role: 'assistant', model, content, stop_reason, usage };
    const blocks = content.flatMap((block, index) => [
      {
        type: 'content_block_start',
        index,
        content_block: { ...block, ...(block.input ? { input: {} } : { text: '' }) },
      },
      ...pieces(block.input ? JSON.stringify(block.input) : say).map((text) => ({
        type: 'content_block_delta',
        index,
        delta: block.input ? { type: 'input_json_delta', partial_json: text } : { type: 'text_delta', text },
      })),
      { type: 'content_block_stop', index },
    ]);
    return {
      whole,
      events: [
        { type: 'message_start', message: { ...whole, content: [], stop_reason: null } },
        ...blocks,
        { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens } },
        { type: 'message_stop' },
      ],
    };
  },
};

/** The tool with which an agent runs a shell command, whatever it calls that. */
function shellCall({ tools = [] }, command, id) {
  const tool = tools
    .map((one) => one.function ?? one)
    .find(({ name }) => /^(bash|exec_command|shell(_command)?)$/i.test(name));
  if (!tool) return undefined;
  const { properties } = tool.parameters ?? tool.input_schema;
  const input = properties.cmd
    ? { cmd: command }
    : { command, ...(properties.description && { description: 'A step' }) };
  return { id, name: tool.name, input };
}

/**
 * `script(request)` gives `{say}`, `{say, run}` to run a shell command, `{say, call}` to call a tool by its `name`
 * with an `input`, or `{status, error?}` to fail. A request has `body`, `text` (the body as it came), `headers` and `step`,
 * which is how many tool results it holds.
 */
export async function startScriptedModel(script) {
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const body = JSON.parse(sent);
    const step = sent.match(/"role": ?"tool"|"type": ?"(tool_result|function_call_output)"/g)?.length ?? 0;
    const seen = { path: request.url, headers: request.headers, body, text: sent, step };
    model.requests.push(seen);
    const { say = '', run, call, status, name, error = 'The scripted model fails.' } = await model.script(seen);
    if (status) {
      response.writeHead(status, { 'content-type': 'application/json', 'retry-after': '0' });
      response.end(JSON.stringify({ error: { message: error } }));
      return;
    }
    const id = `call_${step}`;
    const reply = { say, call: run ? shellCall(body, run, id) : call && { id, ...call } };
    const tokens = [sent.length >> 2, (JSON.stringify(reply).length >> 2) + 1];
    const {
      whole,
      events,
      end = '',
    } = PROTOCOLS[/\w+(?=\?|$)/.exec(request.url)[0]]({ model: name ?? body.model }, reply, tokens);
    response.writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' });
    response.end(body.stream ? events.map(event).join('') + end : JSON.stringify(whole));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const model = {
    script,
    requests: [],
    env: { OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url },
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}
