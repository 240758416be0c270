// The key that signs this page in. It is in `sessionStorage`, which unlike a cookie is not shared
// with other ports.

const STORED_KEY = "pilotfish-key-1";

export const storedKey = () => sessionStorage.getItem(STORED_KEY);

/** @param {string | null} key */
export function storeKey(key) {
  if (key === null) sessionStorage.removeItem(STORED_KEY);
  else sessionStorage.setItem(STORED_KEY, key);
}
