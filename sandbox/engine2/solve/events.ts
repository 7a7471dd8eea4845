import { byteLength } from '../../../schema/bytes.ts';
import type { ModelCall, Reply } from '../../../schema/tape.ts';
import { cutText } from '../../../schema/text.ts';
import type { TraceEvent } from '../../../schema/trace.ts';
import { ENGINE_LIMITS } from '../limits.ts';

const TEXT_BYTES = 8192;
const NAME_BYTES = 128;

/** Logs may fill only this share, so that a talkative harness still shows its calls. */
const LOG_BYTES = ENGINE_LIMITS.eventBytes / 4;

const cut = (text: string, max: number): string => cutText(text.slice(0, max + 1), max);

/** The trace of one solve, bounded in size. */
export class Events {
  private readonly kept: TraceEvent[] = [];
  private bytes = 0;
  private logBytes = 0;
  private dropped = false;

  call(label: string | undefined, call: ModelCall, reply: Reply): void {
    const turns = call.messages.map(({ role, content }) => `[${role}]\n${content}`);
    if (call.system !== undefined) turns.unshift(`[system]\n${call.system}`);
    this.add({
      type: 'call',
      ...(label !== undefined && { label: cut(label, NAME_BYTES) }),
      request: cut(turns.join('\n\n'), TEXT_BYTES),
      reply: cut(reply.text, TEXT_BYTES),
      stopReason: reply.stopReason,
      inputTokens: reply.inputTokens,
      outputTokens: reply.outputTokens,
    });
  }

  /** Says whether there is room for more logs. */
  log(kind: string, data: string | undefined): boolean {
    if (this.logBytes > LOG_BYTES) {
      this.dropped = true;
      return false;
    }
    // `data` has to stay JSON, so a long value becomes a string that holds its start.
    const fitted =
      data !== undefined && data.length > TEXT_BYTES / 4 ? JSON.stringify(cut(data, TEXT_BYTES / 4)) : data;
    this.logBytes += this.add({
      type: 'log',
      kind: cut(kind, NAME_BYTES),
      ...(fitted !== undefined && { data: fitted }),
    });
    return true;
  }

  add(event: TraceEvent): number {
    const size = byteLength(JSON.stringify(event));
    if (this.bytes + size > ENGINE_LIMITS.eventBytes) this.dropped = true;
    else {
      this.bytes += size;
      this.kept.push(event);
    }
    return size;
  }

  list(): TraceEvent[] {
    return this.dropped
      ? [...this.kept, { type: 'log', kind: 'cut', data: '"Some events were left out."' }]
      : this.kept;
  }
}
