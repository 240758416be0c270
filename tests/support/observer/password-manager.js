// Puts a frame of its own beside a login form, as password managers do.

function showMenu() {
  const host = document.body.appendChild(document.createElement("div"));
  const frame = document.createElement("iframe");
  frame.src = chrome.runtime.getURL("menu.html");
  host.attachShadow({ mode: "closed" }).append(frame);
  document.body.dataset.menus = Number(document.body.dataset.menus ?? 0) + 1;
}

if (location.pathname.endsWith("on-load")) showMenu();
else document.querySelector("[type=password]")?.addEventListener("focus", showMenu);
