// One version, as the reducer keeps it.

import { z } from 'zod';
import { Area, Count, Id, type Metric } from '../../schema/fields.ts';
import type { Measurement, NodeChecked, Replay, ReplicationChecked, ScoredCheck } from '../../schema/messages.ts';
import type { LookResult } from '../../schema/sealed.ts';
import { Lessons } from '../../schema/succession.ts';
import { Tape } from '../../schema/tape.ts';
import type { Status, StatusCode } from '../../schema/views.ts';

/**
 * What the views need from an entry's objects. A host keeps it beside the entry, so that waking reads no object.
 * No status depends on it, so a log can be audited without its objects.
 */
export const Facts = z.object({
  tasks: Count.optional(),
  earlier: Lessons.shape.trees.optional(),
  about: z
    .object({
      harness: Id,
      area: Area,
      motif: z.string(),
      diffArea: Area.optional(),
      isPrompt: z.literal(true).optional(),
    })
    .optional(),
  found: z
    .object({
      summary: z.string().optional(),
      missing: Count.optional(),
      passed: z.array(Count).optional(),
      passesByTask: z.string().optional(),
      tokensPerTask: Count.optional(),
      costPerTask: Count.optional(),
      refusedCalls: Count.optional(),
      intervalBp: z.array(z.int()).optional(),
    })
    .optional(),
  refused: Tape.shape.refused,
});
export type Facts = z.infer<typeof Facts>;

/** `unreplayed` is a report on a command tree that agrees, but ran too few of the trials again. */
export type Standing = 'counted' | 'author' | 'host' | 'unlisted' | 'mismatch' | 'unreplayed' | 'repeat';

export interface Vote {
  key: string;
  seq: number;
  /** Whether the tree listed its key as a verifier at the time. */
  listed: boolean;
  standing: Standing;
  claim: Measurement & Partial<Replay> & { parent: string };
}

export interface LookReport {
  key: string;
  seq: number;
  result: LookResult;
}

/** One run of a version against the head on the sealed tasks. It is spent when it is opened. */
export interface Look {
  /** From 1. */
  number: number;
  version: Version;
  against: Version;
  openedBy: string;
  authorHeldKey: boolean;
  /** How many of the sealed tapes it uses, once it is recorded. */
  tapes: number | undefined;
  reports: LookReport[];
  contested: boolean;
  /** From format 3 on, a look that confirms is not spent. */
  givenBack?: true;
  /** Absent while it is open. */
  end: LookResult | 'abandoned' | undefined;
}

export interface Replication {
  id: string;
  version: Version;
  key: string;
  model: string;
  consensusNanos: string;
  tapes: string[];
  complete: boolean;
  check: ReplicationChecked | undefined;
}

export interface Version {
  id: string;
  /** Its place among the tree's versions, from 0. */
  index: number;
  seq: number;
  consensusNanos: string;
  parent: Version | undefined;
  merges: Version | undefined;
  /** What it is measured against. A root has none. */
  baseline: Version | undefined;
  author: string;
  hypothesis: string;
  metric: Metric;
  /** From format 3 on, with no sealed tasks: what it may lose for a saving. It is fixed when it is submitted. */
  allowedLossBp?: number;
  about: Facts['about'];
  /** The first earlier version with the same harness that is scored or blocked. */
  repeatOf: Version | undefined;
  /** Whether its numbers win only because its parent's are poor. */
  onlyUndoes: boolean;
  check: NodeChecked | undefined;
  found: Facts['found'];
  providerRefusal: string | undefined;
  withdrawn: { reason: string } | undefined;
  votes: Vote[];
  /** The keys whose reports count. */
  counted: Set<string>;
  /** Listed verifiers whose latest word is other results than the host's. */
  contesting: string[];
  look: Look | undefined;
  replications: Replication[];
  status: Status;
  code: StatusCode;
}

export const numberOf = (version: Pick<Version, 'index'>): string => `n${String(version.index).padStart(3, '0')}`;

export function scoreOf(version: Version | undefined): ScoredCheck | undefined {
  return version?.check?.outcome === 'ok' ? version.check : undefined;
}
