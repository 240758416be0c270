// A small copy of a screenshot.

const [WIDTH, HEIGHT] = [320, 180];

/**
 * Both are data URLs. Of a tall picture it keeps the top.
 * @param {string} picture
 * @returns {Promise<string>}
 */
export async function thumbnailOf(picture) {
  const whole = await (await fetch(picture)).blob();
  const scaled = await createImageBitmap(whole, { resizeWidth: WIDTH, resizeQuality: "high" });
  const canvas = new OffscreenCanvas(WIDTH, Math.min(scaled.height, HEIGHT));
  canvas.getContext("2d")?.drawImage(scaled, 0, 0);
  scaled.close();
  const small = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
  const bytes = new Uint8Array(await small.arrayBuffer());
  return `data:image/jpeg;base64,${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))}`;
}
