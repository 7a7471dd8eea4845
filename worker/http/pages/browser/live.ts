import { morph } from './morph.ts';

const POLL_MS = 2000;
const SLOWEST_POLL_MS = 30_000;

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

/** Brings the page up to date. An unchanged page costs the server one look at the ledger's head. */
async function refresh(etag: string): Promise<void> {
  // The address bar may hold a private server's password, which `fetch` refuses in a URL.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { headers: { 'if-none-match': etag }, cache: 'no-store' });
  if (response.status === 304) return;
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  if (!fresh.body.dataset.etag) throw new Error('Something else answered for the server.');

  keepingPlace(() => morph(document.body, fresh.body));
  document.title = fresh.title;
}

export async function followLedger(): Promise<void> {
  for (let pause = POLL_MS; document.body.dataset.etag; ) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    pause = await refresh(document.body.dataset.etag).then(
      () => POLL_MS,
      () => Math.min(SLOWEST_POLL_MS, pause * 2),
    );
  }
}
