// What `petri doctor` finds.
import { z } from 'zod';

export const Finding = z.object({
  check: z.string(),
  status: z.enum(['ok', 'warn', 'fail', 'skipped']),
  detail: z.string(),
  remedy: z.string().optional().describe('What to do about it. Absent when it is ok.'),
});
export type Finding = z.infer<typeof Finding>;

export const Diagnosis = z.object({
  hasLoader: z.boolean().describe("Whether its sandbox is Cloudflare's Worker Loader"),
  findings: z.array(Finding),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });

const withRemedy =
  (status: Finding['status']) =>
  (check: string, detail: string, remedy: string): Finding => ({ check, status, detail, remedy });

export const warn = withRemedy('warn');
export const fail = withRemedy('fail');
export const skipped = withRemedy('skipped');
