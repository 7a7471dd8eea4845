// For editors: a harness's import of a .md or .txt file gives the file's text.
declare module '*.md' {
  const text: string;
  export default text;
}

declare module '*.txt' {
  const text: string;
  export default text;
}
