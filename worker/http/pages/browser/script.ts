// All that a page's script adds. Every page reads well without it.
import { followLedger } from './live.ts';

const COPIED_MS = 1500;
const HEAD_INSET = 0.06;

async function copyCommand(button: Element): Promise<void> {
  const command = button.previousElementSibling;
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = 'Copied';
    setTimeout(() => button.replaceChildren('Copy'), COPIED_MS);
  } catch {
    // A page that is not served over HTTPS has no clipboard, so the reader gets the text selected.
    getSelection()?.selectAllChildren(command);
  }
}

/** A drawing that is wider than the screen opens on its head, with room for what grew from it. */
function showHead(): void {
  const drawing = document.querySelector('.drawing');
  const head = drawing?.querySelector('.head')?.getBoundingClientRect();
  if (!drawing || !head) return;
  const box = drawing.getBoundingClientRect();
  if (head.right > box.right) drawing.scrollLeft = head.left - box.left - box.width * HEAD_INSET;
}

document.addEventListener('click', ({ target }) => {
  if (target instanceof Element && target.matches('[data-copy]')) void copyCommand(target);
});
showHead();
void followLedger();
