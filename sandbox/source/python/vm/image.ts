// An image is stored as the stretches in which it differs from engine 2's, so that engines share its 11 MB.

/** The memory that every run starts from. Each stretch is a view of the base or of the patch, so neither is copied. */
export interface Image {
  length: number;
  /** In order and with no gap. */
  stretches: { start: number; bytes: Uint8Array }[];
}

/** A patch is the image's length, and then for each changed stretch its start, its length and its bytes. */
export function patchedImage(base: Uint8Array, patch: Uint8Array): Image {
  const words = new DataView(patch.buffer, patch.byteOffset, patch.length);
  const image: Image = { length: words.getUint32(0, true), stretches: [] };
  let end = 0;
  for (let at = 4; at < patch.length; ) {
    const [start, length] = [words.getUint32(at, true), words.getUint32(at + 4, true)];
    at += 8 + length;
    image.stretches.push({ start: end, bytes: base.subarray(end, start) });
    image.stretches.push({ start, bytes: patch.subarray(at - length, at) });
    end = start + length;
  }
  image.stretches.push({ start: end, bytes: base.subarray(end, image.length) });
  return image;
}

/** Makes `memory` from `start` to `end` the image's, or zero past its end. */
export function copyImage({ length, stretches }: Image, memory: Uint8Array, start: number, end: number): void {
  let first = 0;
  for (let over = stretches.length; over - first > 1; ) {
    const middle = (first + over) >> 1;
    if ((stretches[middle]?.start ?? 0) <= start) first = middle;
    else over = middle;
  }
  for (let next = stretches[first]; next && next.start < end; next = stretches[++first]) {
    const from = Math.max(start, next.start);
    memory.set(next.bytes.subarray(from - next.start, end - next.start), from);
  }
  if (end > length) memory.fill(0, Math.max(start, length), end);
}
