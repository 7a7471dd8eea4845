/** The lines of a log that are not blank. */
export const logLines = (text) => text.split('\n').filter((line) => line.trim() !== '');
