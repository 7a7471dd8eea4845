// Sets what a topic holds against an audited log.
import { type Envelope, isAuthentic } from '../../schema/envelope.ts';
import { shortId } from '../../schema/ids.ts';
import type { Checkpoint, KeysChanged } from '../../schema/messages.ts';
import type { AuditedTree } from '../audited-tree.ts';
import type { Mirror } from './mirror.ts';
import { isoOf } from './time.ts';
import { checkpointIn, handoverReader } from './topic-format.ts';

/** The messages that are shaped like this tree's. Who signed them is still open. */
export interface Reading {
  topic: string;
  messages: number;
  checkpoints: { envelope: Envelope<Checkpoint>; topicSequence: number; time: string }[];
  handovers: { envelope: Envelope<KeysChanged>; parts: number }[];
}

export interface Matched {
  seq: number;
  chain: string;
  topicSequence: number;
  /** When the network took it. */
  time: string;
}

export interface Comparison {
  /** The first message to carry each head of this log. */
  matched: Matched[];
  /** The chain hash in each message that agrees with the log, copies included, by its place on the topic. */
  chains: Map<number, string>;
  copies: number;
  strangers: number;
  /** Keys that signed a checkpoint for this tree's name, though nothing shows that they were its host. */
  unknownKeys: string[];
  problems: string[];
}

export async function readTopic(mirror: Mirror, topic: string, tree: string): Promise<Reading> {
  const reading: Reading = { topic, messages: 0, checkpoints: [], handovers: [] };
  const handoverIn = handoverReader(tree);
  for await (const page of mirror.pages(topic)) {
    for (const message of page) {
      const envelope = checkpointIn(message, tree);
      const handover = handoverIn(message);
      if (envelope) reading.checkpoints.push({ envelope, topicSequence: message.sequence, time: isoOf(message.time) });
      if (handover) reading.handovers.push(handover);
    }
    reading.messages += page.length;
  }
  return reading;
}

function contradiction(tree: AuditedTree, { seq, chain }: Checkpoint): string | undefined {
  const own = tree.chainAt(seq);
  if (own === undefined) return `entry ${seq}, but the log ends at entry ${tree.state.tip.seq}: it has been cut`;
  if (own === chain) return undefined;
  return `entry ${seq} as ${shortId(chain)}, but the log has ${shortId(own)}: it has been rewritten`;
}

export async function compare(tree: AuditedTree, reading: Reading): Promise<Comparison> {
  const hosts = new Set(tree.state.hosts);
  let ours = 0;
  for (const { envelope, parts } of reading.handovers) {
    if (envelope.pub !== tree.state.owner || !(await isAuthentic(envelope))) continue;
    hosts.add(envelope.body.keys.host);
    ours += parts;
  }

  const matched = new Map<number, Matched>();
  const chains = new Map<number, string>();
  const unknownKeys = new Set<string>();
  const problems: string[] = [];
  for (const { envelope, topicSequence, time } of reading.checkpoints) {
    if (!(await isAuthentic(envelope))) continue;
    if (!hosts.has(envelope.pub)) {
      unknownKeys.add(envelope.pub);
      continue;
    }
    ours++;
    const { seq, chain } = envelope.body;
    const problem = contradiction(tree, envelope.body);
    if (problem) {
      problems.push(
        `In message ${topicSequence} of topic ${reading.topic} (${time}), host ${shortId(envelope.pub)} anchored ${problem}.`,
      );
      continue;
    }
    chains.set(topicSequence, chain);
    if (!matched.has(seq)) matched.set(seq, { seq, chain, topicSequence, time });
  }
  return {
    matched: [...matched.values()],
    chains,
    copies: chains.size - matched.size,
    strangers: reading.messages - ours,
    unknownKeys: [...unknownKeys],
    problems,
  };
}
