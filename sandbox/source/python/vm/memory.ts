import { LONGEST_PATH } from './disk.ts';
import { copyImage, type Image } from './image.ts';
import { CARD_REACH, CARD_SHIFT, CARD_TABLE, PAGE_BYTES, STACK_LOW } from './layout.ts';

const WIDEST_STORE = 8;
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** The guest gave the host an address that is outside its memory. */
export class WildPointer extends Error {}

/** A machine's memory. It has a fixed size, so its views never detach. */
export class PythonMemory {
  readonly wasm: WebAssembly.Memory;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #cards: Uint8Array;
  #image: Image | undefined;

  constructor(size: number) {
    this.wasm = new WebAssembly.Memory({ initial: size / PAGE_BYTES, maximum: size / PAGE_BYTES });
    this.#bytes = new Uint8Array(this.wasm.buffer);
    this.#view = new DataView(this.wasm.buffer);
    this.#cards = this.#bytes.subarray(CARD_TABLE, CARD_TABLE + (size >> CARD_SHIFT) + 1);
  }

  /** Makes every byte the image's, or zero past its end. */
  restore(image: Image): void {
    const cards = this.#cards;
    // Crafted bytecode can write anywhere. If it wrote to the card table, the table says nothing.
    const tampered = cards.subarray((CARD_TABLE >> CARD_SHIFT) - 1, (STACK_LOW >> CARD_SHIFT) - 2).some((mark) => mark);
    if (this.#image === undefined) copyImage(image, this.#bytes, 0, image.length);
    else if (tampered || this.#image !== image) copyImage(image, this.#bytes, 0, this.#bytes.length);
    else {
      for (let first = cards.indexOf(1); first >= 0; ) {
        let end = first + 1;
        while (cards[end]) end++;
        copyImage(image, this.#bytes, first << CARD_SHIFT, (end << CARD_SHIFT) + CARD_REACH + WIDEST_STORE);
        first = cards.indexOf(1, end);
      }
      cards.fill(0);
    }
    this.#image = image;
  }

  /** A view, for reading alone. */
  read(address: number, length: number): Uint8Array {
    if (address < 0 || length < 0 || address + length > this.#bytes.length) throw new WildPointer();
    return this.#bytes.subarray(address, address + length);
  }

  write(address: number, bytes: Uint8Array): void {
    this.read(address, bytes.length).set(bytes);
    this.#cards.fill(1, address >> CARD_SHIFT, ((address + bytes.length) >> CARD_SHIFT) + 1);
  }

  word(address: number): number {
    if (address < 0 || address + 4 > this.#bytes.length) throw new WildPointer();
    return this.#view.getInt32(address, true);
  }

  setWords(address: number, ...words: number[]): void {
    this.write(address, new Uint8Array(Int32Array.from(words).buffer));
  }

  setLong(address: number, value: bigint): void {
    this.write(address, new Uint8Array(BigInt64Array.of(value).buffer));
  }

  /** Reads text up to its closing zero, or gives nothing if it is too long for a path. */
  text(address: number): string | undefined {
    const bytes = this.read(address, Math.max(1, Math.min(LONGEST_PATH, this.#bytes.length - address)));
    const length = bytes.indexOf(0);
    return length < 0 ? undefined : decoder.decode(bytes.subarray(0, length));
  }
}
