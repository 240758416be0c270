// Whether this copy came from a store. Such a copy obeys no server until it has been paired by a code.

/** `scripts/package` turns this on in the zip that it makes for a store. */
const IS_PACKED_FOR_STORE = false;

/** A store adds `update_url`, so a zip that was made by hand is safe there too. */
export const IS_FROM_STORE = IS_PACKED_FOR_STORE || "update_url" in chrome.runtime.getManifest();
