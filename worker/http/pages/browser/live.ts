import { morph } from './morph.ts';

const POLL_MS = 2000;
const SLOWEST_POLL_MS = 10_000;
const PATIENCE_MS = 20_000;

/** The browser holds the top of the window still through a change. This does the same for what has the focus. */
function keepingPlace(change: () => void): void {
  const focused = document.activeElement;
  const top = focused?.getBoundingClientRect().top ?? -1;
  change();
  if (!(focused instanceof HTMLElement || focused instanceof SVGElement) || !focused.isConnected) return;
  // A node that had to move has lost its focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (scrollY > 0 && top >= 0 && top < innerHeight) scrollBy(0, focused.getBoundingClientRect().top - top);
}

/** Brings the page up to date, and gives the server's status. An unchanged page costs it one look at the ledger's head. */
async function refresh(etag: string): Promise<number> {
  // The address bar may hold a private server's password, which `fetch` refuses in a URL.
  const address = location.origin + location.pathname + location.search;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(address, { headers: { 'if-none-match': etag }, cache: 'no-store', signal });
  if (!response.ok) return response.status;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  if (!fresh.body.dataset.etag) throw new Error('Something else answered for the server.');

  keepingPlace(() => morph(document.body, fresh.body));
  document.title = fresh.title;
  return response.status;
}

function say(text: string): void {
  const notice = document.getElementById('connection');
  // A screen reader would repeat words that are set again.
  if (notice && notice.textContent !== text) notice.textContent = text;
}

export async function followLedger(): Promise<void> {
  let current = new Date();
  for (let pause = POLL_MS; document.body.dataset.etag; ) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const status = await refresh(document.body.dataset.etag).catch(() => undefined);
    if (status === 200 || status === 304) {
      current = new Date();
      pause = POLL_MS;
      say('');
    } else {
      const cause = status
        ? `Not updating: the server answers with error ${status}.`
        : 'Offline: the server does not answer.';
      pause = Math.min(SLOWEST_POLL_MS, pause * 2);
      say(`${cause} This page is from ${current.toLocaleTimeString()}, and keeps trying.`);
    }
  }
}
