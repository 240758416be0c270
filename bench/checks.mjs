// A step counts only if its outcome is in what the agent was shown.

import { VIEWPORT } from "./pages.mjs";

/** @param {string} shown @param {string[]} phrases */
export function expectShown(shown, ...phrases) {
  const missing = phrases.find((phrase) => !shown.includes(phrase));
  if (missing !== undefined) throw new Error(`"${missing}" is not in:\n${shown.slice(0, 1000)}`);
}

/**
 * The ref on the line of a control. Every tool writes a control as `role "name"`.
 * @param {import("./tools/index.mjs").Tool} tool
 * @param {string} view @param {string} role @param {string} name
 */
export function refOf(tool, view, role, name) {
  const line = view.split("\n").find((each) => each.includes(`${role} "${name}"`));
  const ref = tool.refPattern.exec(line ?? "")?.[1];
  if (!ref) throw new Error(`${role} "${name}" has no ref in:\n${view.slice(0, 1000)}`);
  return ref;
}

/** This also proves that the tools have the same viewport. @param {Buffer[]} images */
export function expectViewportJpeg(images) {
  if (images.length !== 1) throw new Error(`The reply has ${images.length} images.`);
  const [found, wanted] = [jpegSize(images[0]), `${VIEWPORT.width}x${VIEWPORT.height}`];
  if (found !== wanted) throw new Error(`The screenshot is ${found}, not ${wanted}.`);
}

const START_OF_IMAGE = 0xffd8;
const BASELINE_FRAME = 0xffc0;
const PROGRESSIVE_FRAME = 0xffc2;

/** @param {Buffer} image */
function jpegSize(image) {
  if (image.readUInt16BE(0) !== START_OF_IMAGE) throw new Error("The screenshot is no JPEG.");
  // Each segment is a marker and a length. A frame's goes on with precision, height and width.
  let at = 2;
  while (![BASELINE_FRAME, PROGRESSIVE_FRAME].includes(image.readUInt16BE(at))) {
    at += 2 + image.readUInt16BE(at + 2);
  }
  return `${image.readUInt16BE(at + 7)}x${image.readUInt16BE(at + 5)}`;
}

/**
 * Runs a job. If it fails, so do its figures and the exit status, but the run goes on.
 * @param {string} label @param {import("./statistics.mjs").Series[]} figures
 * @param {() => Promise<unknown>} job
 */
export async function orFail(label, figures, job) {
  try {
    await job();
  } catch (error) {
    console.error(`FAILED ${label}: ${/** @type {Error} */ (error).message}`);
    for (const series of figures) series.hasFailed = true;
    process.exitCode = 1;
  }
}
