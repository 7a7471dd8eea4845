/** What CommonMark leaves outside fences and code spans. */
export const outsideCode = (markdown) =>
  markdown.replace(/^(`{3,})(text|diff)\n.*?^ {0,3}\1`* *$/gms, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
