// What a designer would reject, as Chromium lays a page out.
import { overflowOf } from './browser.ts';

export const PHONE = { width: 375, height: 667 };
export const DESKTOP = { width: 1280, height: 800 };

/** Runs in the page. Gives each text whose contrast with what lies behind it is under WCAG's 4.5. */
function faintTexts() {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const known = new Map();
  function luminance(layers) {
    if (known.has(layers.join())) return known.get(layers.join());
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    known.set(layers.join(), 0.2126 * red + 0.7152 * green + 0.0722 * blue);
    return known.get(layers.join());
  }
  function behind(element) {
    if (!element) return ['white'];
    const box = element.querySelector(':scope > rect');
    return [
      ...behind(element.parentElement),
      box ? getComputedStyle(box).fill : getComputedStyle(element).backgroundColor,
    ];
  }
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return [...document.body.querySelectorAll('*')]
    .filter((element) => hasText(element) && element.getClientRects().length > 0)
    .flatMap((element) => {
      const layers = behind(element);
      const ink = getComputedStyle(element)[element instanceof SVGElement ? 'fill' : 'color'];
      const [one, other] = [luminance(layers) + 0.05, luminance([...layers, ink]) + 0.05];
      const contrast = Math.max(one / other, other / one);
      return contrast < 4.5 ? `contrast ${contrast.toFixed(2)}: ${element.textContent.slice(0, 30)}` : [];
    });
}

/** Runs in the page. Gives each control under 44 px, other than a link inside a sentence or a chart's point, which a list repeats. */
function smallTargets() {
  const inSentence = (element) =>
    element.matches('a') &&
    getComputedStyle(element).display === 'inline' &&
    [...element.parentElement.childNodes].some((node) => node instanceof Text && node.data.trim());
  return [...document.querySelectorAll('a:not(.skip, .point), button, summary, label, input[type=search]')]
    .filter((element) => element.checkVisibility() && !inSentence(element))
    .flatMap((element) => {
      const { width, height } = element.getBoundingClientRect();
      return Math.min(width, height) < 43.9 ? `${width} × ${height} px: ${element.textContent.slice(0, 30)}` : [];
    });
}

/** Looks at a page on a phone and on a desktop, in light and in dark, with everything on it unfolded. */
export async function designFaults(page) {
  await page.evaluate(() => {
    for (const details of document.querySelectorAll('details')) details.open = true;
  });
  const faults = [];
  for (const [viewport, colorScheme] of [
    [PHONE, 'dark'],
    [DESKTOP, 'light'],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const overflow = await overflowOf(page);
    if (overflow > 0) faults.push(`${overflow} px too wide for ${viewport.width} px`);
    faults.push(...(await page.evaluate(faintTexts)).map((fault) => `${colorScheme} ${fault}`));
    if (viewport === PHONE) faults.push(...(await page.evaluate(smallTargets)));
  }
  return [...new Set(faults)];
}
