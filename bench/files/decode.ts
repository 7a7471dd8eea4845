import { toHex } from '../../schema/bytes.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { cleanText, oneLine } from '../../schema/text.ts';

/** Half of the longest string that V8 can hold. */
const MAX_MB = 256;

const startsWith = (bytes: Uint8Array, first: number, second: number): boolean =>
  bytes[0] === first && bytes[1] === second;

export function checkSize(size: number, name: string): void {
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

/** A text may begin with the same four letters. */
const isParquet = (bytes: Uint8Array): boolean =>
  /^PAR1([^\s -~]|$)/.test(String.fromCharCode(...bytes.subarray(0, 5)));

/** The first bytes of a zip file, as .xlsx, .ods and .numbers are, and of an .xls. */
const isWorkbook = (bytes: Uint8Array): boolean => ['504b0304', 'd0cf11e0'].includes(toHex(bytes.subarray(0, 4)));

async function parquetAsJsonLines(bytes: Uint8Array, name: string): Promise<string> {
  // Loaded here, since the decompressors would slow the start of every command.
  const { parquetMetadata, parquetReadObjects } = await import('hyparquet');
  const { compressors } = await import('hyparquet-compressors');
  const file = new Uint8Array(bytes).buffer;
  const asJson = (_: string, value: unknown): unknown => {
    if (typeof value !== 'bigint') return value;
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  };
  try {
    const metadata = parquetMetadata(file);
    checkSize(
      metadata.row_groups.reduce((size, group) => size + Number(group.total_byte_size), 0),
      name,
    );
    const rows = await parquetReadObjects({ file, metadata, compressors });
    let size = 0;
    const lines = rows.map((row) => {
      const line = JSON.stringify(row, asJson);
      // A value that many rows share is stored once, so the file's own sizes do not bound this.
      size += line.length;
      checkSize(size, name);
      return line;
    });
    return lines.join('\n');
  } catch (error) {
    if (error instanceof PetriError) throw error;
    throw new PetriError(
      'bad-input',
      `${name} is a damaged or incomplete Parquet file (${oneLine(messageOf(error), 100)}). Download it again.`,
    );
  }
}

async function unpack(bytes: Uint8Array, name: string): Promise<Uint8Array> {
  const plain = startsWith(bytes, 0x1f, 0x8b) ? await gunzip(bytes, name) : bytes;
  checkSize(plain.length, name);
  return plain;
}

function textOf(bytes: Uint8Array, name: string): string {
  if (isParquet(bytes)) throw new PetriError('bad-input', `${name} is a Parquet file, and text is needed here.`);
  if (isWorkbook(bytes)) {
    throw new PetriError(
      'bad-input',
      `${name} is a workbook such as an .xlsx, or another archive. Save its sheet as "CSV UTF-8", or unpack it.`,
    );
  }
  const text = decodeStrictly(bytes, name);
  if (text.includes('\0')) {
    const line = text.slice(0, text.indexOf('\0')).split('\n').length;
    throw new PetriError(
      'bad-input',
      `${name} is binary, or UTF-16 with no BOM: line ${line} holds a NUL. Save the file as UTF-8 text.`,
    );
  }
  return cleanText(text);
}

/** A file's clean text. It may be gzipped, and is UTF-8 unless a BOM says UTF-16. */
export async function decodeText(bytes: Uint8Array, name: string): Promise<string> {
  return textOf(await unpack(bytes, name), name);
}

/** The same for a file of records, which may also be Parquet. Its row N is then line N. */
export async function decodeRecords(bytes: Uint8Array, name: string): Promise<string> {
  const plain = await unpack(bytes, name);
  return isParquet(plain) ? parquetAsJsonLines(plain, name) : textOf(plain, name);
}
