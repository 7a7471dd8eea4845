// All that a page's script adds. Every page reads well without it.
import { followLedger } from './live.ts';

const COPIED_MS = 1500;
const HEAD_INSET = 0.06;

/** Tells a screen reader. The words go again, so that the same ones are read out the next time. */
function announce(text: string): void {
  const region = document.getElementById('announced');
  region?.replaceChildren(text);
  setTimeout(() => region?.replaceChildren(), COPIED_MS);
}

async function copyCommand(button: Element): Promise<void> {
  const command = button.previousElementSibling;
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = 'Copied';
    announce('Copied to the clipboard.');
    setTimeout(() => button.replaceChildren('Copy'), COPIED_MS);
  } catch {
    // A page that is not served over HTTPS has no clipboard, so the reader gets the text selected.
    getSelection()?.selectAllChildren(command);
    announce('Selected, for you to copy.');
  }
}

/** A drawing that is larger than the screen opens on what a fold held, or else on its head, with room for what grew from it. */
function showPlace(): void {
  const drawing = document.querySelector('.drawing');
  const opened = new URLSearchParams(location.search).has('from') && drawing?.querySelectorAll('.node')[1];
  const card = opened || drawing?.querySelector('.head');
  if (!drawing || !card) return;
  const [box, place] = [drawing.getBoundingClientRect(), card.getBoundingClientRect()];
  if (place.right > box.right) drawing.scrollLeft = place.left - box.left - box.width * HEAD_INSET;
  // The browser goes to the address's own anchor once the page has loaded.
  if (opened) addEventListener('load', () => requestAnimationFrame(() => card.scrollIntoView({ block: 'nearest' })));
}

document.addEventListener('click', ({ target }) => {
  if (target instanceof Element && target.matches('[data-copy]')) void copyCommand(target);
});
showPlace();
void followLedger();
