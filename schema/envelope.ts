import { z } from 'zod';
import { canonical } from './canonical.ts';
import { Id, Key, Signature } from './fields.ts';
import { type Signer, verifySignature } from './keys.ts';
import { Message } from './messages.ts';

/** The signer is `pub`, and never a field of the body. */
export interface Envelope<Body = Message> {
  body: Body;
  pub: string;
  sig: string;
  ver: 1;
}

export interface Entry<Body = Message> {
  chain: string;
  consensusNanos: string;
  envelope: Envelope<Body>;
  seq: number;
}

export const envelopeFields = { pub: Key, sig: Signature, ver: z.literal(1) };
export const entryFields = { chain: Id, consensusNanos: z.string().regex(/^\d{19}$/), seq: z.int().min(1) };

export const Envelope = z.strictObject({ body: Message, ...envelopeFields });
export const Entry = z.strictObject({ envelope: Envelope, ...entryFields });

export function signingText(body: unknown): string {
  return `petri/v1/msg\n${canonical(body)}`;
}

export async function seal<Body>(signer: Signer, body: Body): Promise<Envelope<Body>> {
  return { body, pub: signer.pub, sig: await signer.sign(signingText(body)), ver: 1 };
}

export function isAuthentic(envelope: Envelope<unknown>): Promise<boolean> {
  return verifySignature(envelope.pub, signingText(envelope.body), envelope.sig);
}
