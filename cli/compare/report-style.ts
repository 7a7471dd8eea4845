// The report's style, in the colours of the host's pages.
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#f6f4ee, #111614);
  --surface: light-dark(#fffefb, #181f1c);
  --sunk: light-dark(#f1eee6, #121816);
  --ink: light-dark(#1c2521, #e6ebe5);
  --quiet: light-dark(#5c665f, #9ba8a0);
  --rule: light-dark(#e0dcd0, #2a3430);
  --green: light-dark(#14704f, #5fcb9d);
  --red: light-dark(#a53826, #f0907c);
  --amber: light-dark(#8a6105, #e2b553);
}
* { box-sizing: border-box; min-width: 0; margin: 0 }
body { background: var(--paper); color: var(--ink); font: 0.9375rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 62rem; margin: 0 auto; padding: 2rem clamp(0.9rem, 4vw, 2rem) }
main > * + * { margin-top: 0.8rem }
h1, h2 { font: 400 clamp(1.75rem, 5vw, 2.6rem)/1.15 "Iowan Old Style", Charter, Georgia, "Liberation Serif", serif }
h2 { font-size: 1.5rem; margin-top: 2.2rem }
h3 { margin-top: 0.7rem; color: var(--quiet); font-size: 0.8125rem }
code, pre { font: 0.8125rem/1.6 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; tab-size: 2 }
pre { padding: 0.5rem 0.7rem; border-radius: 4px; background: var(--sunk); white-space: pre-wrap; overflow: clip }
.lead { font-size: 1.1rem }
.quiet, .why, .hunk { color: var(--quiet) }
.why { margin: 0.2rem 0 0.6rem; font-size: 0.8125rem; white-space: pre-wrap; overflow: clip }
.pass, .better, ins { color: var(--green) }
.fail, .worse, del { color: var(--red) }
.part { color: var(--amber) }
.scores { display: grid; grid-template-columns: 1fr 1fr; gap: 0.8rem }
.scores p, .diff, .tasks { border: 1px solid var(--rule); border-radius: 6px; background: var(--surface) }
.scores p { display: grid; align-content: space-between; padding: 0.8rem }
.scores b { font-size: 1.8rem; font-weight: 500 }
.diff > * { display: block; text-decoration: none }
.diff ins, .diff del { background: color-mix(in srgb, currentColor 9%, transparent) }
details { padding: 0 0.8rem; content-visibility: auto; contain-intrinsic-size: auto 2.6rem }
details + details { border-top: 1px solid var(--rule) }
details[open] { padding-bottom: 0.8rem }
summary { display: flex; gap: 0.6rem; align-items: baseline; padding: 0.55rem 0; cursor: pointer }
summary::before { content: "▸"; flex: none; color: var(--quiet) }
details[open] > summary::before { content: "▾" }
summary code { flex: none; max-width: 40% }
summary span { flex: 1; overflow: clip; color: var(--quiet); text-overflow: ellipsis; white-space: nowrap }
summary b { flex: none; font-variant-numeric: tabular-nums }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 0 1rem }
`;
