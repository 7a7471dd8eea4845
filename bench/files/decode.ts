import { PetriError } from '../../schema/errors.ts';
import { cleanText } from '../../schema/text.ts';

/** Half of the longest string that V8 can hold. */
const MAX_MB = 256;

const startsWith = (bytes: Uint8Array, first: number, second: number): boolean =>
  bytes[0] === first && bytes[1] === second;

function checkSize(size: number, name: string): void {
  if (size > MAX_MB * 2 ** 20) {
    throw new PetriError('too-large', `${name} holds more than the limit of ${MAX_MB} MB. Split it.`);
  }
}

async function gunzip(bytes: Uint8Array, name: string): Promise<Uint8Array> {
  const reader = new Blob([new Uint8Array(bytes)]).stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const damaged = (): never => {
    throw new PetriError('bad-input', `${name} is a damaged or incomplete gzip file. Download or compress it again.`);
  };
  const chunks: BlobPart[] = [];
  for (let size = 0; ; ) {
    const { done, value } = await reader.read().catch(damaged);
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    size += value.length;
    checkSize(size, name);
    chunks.push(value);
  }
}

function encodingOf(bytes: Uint8Array): string {
  if (startsWith(bytes, 0xff, 0xfe)) return 'UTF-16LE';
  return startsWith(bytes, 0xfe, 0xff) ? 'UTF-16BE' : 'UTF-8';
}

function decodeStrictly(bytes: Uint8Array, name: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [readable = ''] = new TextDecoder(encoding).decode(bytes).split('\ufffd', 1);
    const line = readable.split('\n').length;
    throw new PetriError('bad-input', `${name} line ${line} is not valid ${encoding}. Save the file as UTF-8 text.`);
  }
}

/** A file's clean text. It may be gzipped, and is UTF-8 unless a BOM says UTF-16. */
export async function decodeText(bytes: Uint8Array, name: string): Promise<string> {
  const plain = startsWith(bytes, 0x1f, 0x8b) ? await gunzip(bytes, name) : bytes;
  checkSize(plain.length, name);
  if (String.fromCharCode(...plain.subarray(0, 4)) === 'PAR1') {
    throw new PetriError('bad-input', `${name} is a Parquet file. Convert it to JSON Lines first.`);
  }
  const text = decodeStrictly(plain, name);
  if (text.includes('\0')) {
    throw new PetriError('bad-input', `${name} is binary, or UTF-16 with no BOM. Save the file as UTF-8 text.`);
  }
  return cleanText(text);
}
