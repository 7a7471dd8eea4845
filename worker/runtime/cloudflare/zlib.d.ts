// workerd has Node's zlib. Its own CompressionStream cannot be given a level.
declare module 'node:zlib' {
  export const constants: Record<'BROTLI_PARAM_QUALITY' | 'BROTLI_PARAM_LGWIN', number>;
  export function brotliCompressSync(bytes: Uint8Array, options: { params: Record<number, number> }): Uint8Array;
  export function brotliDecompressSync(bytes: Uint8Array, options: { maxOutputLength: number }): Uint8Array;
}
