import type { Anchor, TreeView } from '../../../schema/views.ts';
import { latestAnchor } from '../../db/anchors.ts';
import type { Config } from '../../platform/config.ts';
import type { Platform } from '../../platform/platform.ts';
import { readOperator } from './settings.ts';

export interface AnchorProgress {
  anchor?: Anchor;
  /** How far anchoring has got, in words. A tree with no topic has none: its ledger says that it is not anchored. */
  anchoring?: string;
}

function obstacle({ readOnly, env }: Config, network: string): string {
  if (readOnly) return ' This server is read-only, so it sends no checkpoints.';
  try {
    if (readOperator(env)?.network === network) return '';
  } catch {
    // The cron logs what is wrong with the settings. A reader needs only the effect.
  }
  return ` This server has no Hedera ${network} operator, so it sends no checkpoints.`;
}

export async function progressOf(
  { db, config }: Platform,
  { tree, seq, topic }: Pick<TreeView, 'tree' | 'seq' | 'topic'>,
): Promise<AnchorProgress> {
  if (!topic) return {};
  const anchor = await latestAnchor(db, tree, topic.topic);
  const reach = anchor
    ? `The host says that it has anchored entries 1 to ${anchor.seq} of ${Math.max(seq, anchor.seq)}.`
    : 'Not anchored yet: the topic has no checkpoint that this server knows of.';
  return { anchor, anchoring: reach + obstacle(config, topic.network) };
}
