import { app } from '../../http/app.ts';
import { asPetriError, problemResponse } from '../../http/request/problem.ts';
import { runSideBySide } from '../../jobs/check/side-by-side.ts';
import { consume } from '../../jobs/consumer.ts';
import { runScheduled } from '../../jobs/scheduled.ts';
import type { QueueMessage } from '../../platform/messages.ts';
import { type Env, platformOf } from './platform.ts';

export { LedgerObject } from './ledger-object.ts';

export default {
  async fetch(request, env) {
    try {
      return await app.fetch(request, {
        platform: await platformOf(env),
        address: request.headers.get('cf-connecting-ip') ?? '',
      });
    } catch (error) {
      return problemResponse(asPetriError(error, request));
    }
  },

  async scheduled(_controller, env) {
    await runScheduled(await platformOf(env));
  },

  async queue(batch, env) {
    const platform = await platformOf(env);
    for (const { body } of batch.messages)
      await ('job' in body ? consume(platform, body) : runSideBySide(platform, body));
  },
} satisfies ExportedHandler<Env, QueueMessage>;
