import { chromium } from 'playwright-core';

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** `npm test` finds a browser or gets one, and names it here. */
function findChromium() {
  if (process.env.PETRI_CHROMIUM) return process.env.PETRI_CHROMIUM;
  throw new Error('These tests need Chromium or Chrome. Run them with `npm test`, or set PETRI_CHROMIUM to its path.');
}

export const launchBrowser = () => chromium.launch({ executablePath: findChromium(), args: QUIET });

/** A page in a context of its own. `complaints` gathers what its console would show in red or yellow, and any dialog. */
export async function openTab(browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(120_000);
  const complaints = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('dialog', (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  return { page, complaints };
}

/** How far the page is wider than its window. */
export const overflowOf = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
