// This script keeps the current page up to date, follows links without a reload, and submits forms.
//
// The server renders all HTML. The script polls for the current page, and patches the DOM to match it.
// It never builds markup from text, so a model's words cannot become elements.
'use strict';

const requestTimeoutMs = 30000;
const pollIntervalMs = 700;
const hiddenPollIntervalMs = 5000;
const maxPollIntervalMs = 10000;
const noticeTimeoutMs = 5000;

const main = document.getElementById('main');
const connection = document.getElementById('connection');
const notice = document.getElementById('notice');

// isLocked reports whether the page is the one that the server sends when the token is missing or wrong.
const isLocked = () => main.querySelector('.locked') !== null;
const currentPath = () => location.pathname + location.search;

// storeToken removes the token from the address bar, and stores it if the server accepted it.
function storeToken() {
  const url = new URL(location);
  if (!url.searchParams.has('token')) return;
  if (!isLocked()) localStorage.setItem('token', url.searchParams.get('token'));
  url.searchParams.delete('token');
  history.replaceState(null, '', url);
}

function fetchWithToken(url, headers, options) {
  return fetch(url, {...options, headers: {...headers, Authorization: `Bearer ${localStorage.getItem('token')}`}});
}

// clientAttributes record what the user has done to the page. The server does not know them, so a patch leaves them.
const clientAttributes = new Set(['open', 'aria-busy']);

// removeAndAdvance removes a node, and returns the one that followed it.
function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

// patchChildren makes the children of current equal to those of wanted.
// It reuses every node that it can, which keeps the focus, the scroll position and a half-typed answer.
// A node with an id is matched by its id, and any other node by its position.
function patchChildren(current, wanted) {
  const currentByID = new Map([...current.children].filter(child => child.id).map(child => [child.id, child]));
  const wantedIDs = new Set([...wanted.children].map(child => child.id));
  for (const [id, child] of currentByID) {
    if (!wantedIDs.has(id)) child.remove();
  }
  let cursor = current.firstChild;
  for (const node of [...wanted.childNodes]) {
    let match = null;
    if (node.id) match = currentByID.get(node.id);
    else if (!cursor?.id) match = cursor;
    // The nodes before the match are removed, because moving the match in front of them would take away its focus.
    while (match && cursor !== match && !cursor.id) cursor = removeAndAdvance(cursor);
    if (match?.nodeName !== node.nodeName) {
      current.insertBefore(node, cursor);
      continue;
    }
    if (match === cursor) cursor = cursor.nextSibling;
    else current.insertBefore(match, cursor);
    patchNode(match, node);
  }
  while (cursor) cursor = removeAndAdvance(cursor);
}

// patchNode makes current equal to wanted, which is a node of the same kind.
function patchNode(current, wanted) {
  if (current.isEqualNode(wanted)) return;
  if (current.nodeType !== Node.ELEMENT_NODE) {
    current.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of new Set([...current.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (clientAttributes.has(name)) continue;
    if (wanted.hasAttribute(name)) current.setAttribute(name, wanted.getAttribute(name));
    else current.removeAttribute(name);
  }
  patchChildren(current, wanted);
}

// scrollOnArrival scrolls a newly opened page to the address's fragment, or else to the position top.
// It also scrolls the graph to a sprint that needs the user, or else to one that is running.
function scrollOnArrival(top) {
  const target = location.hash && document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target) target.scrollIntoView();
  else scrollTo(0, top);
  const active = main.querySelector('.node.waiting rect, .node.failed rect') ?? main.querySelector('.node.running rect');
  const halfNodeWidth = 70;
  if (active) active.closest('.graph').scrollLeft += active.getBoundingClientRect().left - innerWidth / 2 + halfNodeWidth;
}

// shownPath and shownETag identify the page that is on display. shownPath is empty until a real page is.
let shownPath = '';
let shownETag = '';
let pollTimer;
// lastRequest numbers the requests, so that a late response to an earlier one is ignored.
let lastRequest = 0;

function showConnection(text, lost) {
  // A screen reader would announce every assignment, even of the same text.
  if (connection.textContent !== text) connection.textContent = text;
  connection.classList.toggle('lost', lost);
}

// showPage displays the server's HTML: as a patch if it is the page on display, and otherwise as a new page.
function showPage(path, html, etag) {
  const page = new DOMParser().parseFromString(html, 'text/html');
  const content = page.getElementById('main');
  if (path === shownPath) {
    patchChildren(main, content);
  } else {
    main.replaceChildren(...content.childNodes);
    if (shownPath) main.focus({preventScroll: true});
    scrollOnArrival(history.state ?? 0);
  }
  shownPath = path;
  shownETag = etag;
  document.title = page.title;
}

// refresh fetches and displays the page of the current address, and schedules the next poll.
async function refresh() {
  clearTimeout(pollTimer);
  lastRequest++;
  const request = lastRequest;
  const path = currentPath();
  const start = performance.now();
  try {
    const headers = path === shownPath && shownETag ? {'If-None-Match': shownETag} : {};
    const response = await fetchWithToken(path, headers, {signal: AbortSignal.timeout(requestTimeoutMs)});
    const html = await response.text();
    if (request !== lastRequest) return;
    if (response.status !== 304) showPage(path, html, response.headers.get('ETag'));
    showConnection(response.status === 401 ? '' : 'Up to date', false);
  } catch {
    if (request !== lastRequest) return;
    showConnection('Out of date: reconnecting…', true);
  }
  // A slow page is polled less often, so that polling takes at most about a fifth of the server's time.
  const backoff = Math.min(4 * (performance.now() - start), maxPollIntervalMs);
  pollTimer = setTimeout(refresh, Math.max(document.hidden ? hiddenPollIntervalMs : pollIntervalMs, backoff));
}

let noticeTimer;

// showNotice shows a message at the bottom of the window. An error stays until the user dismisses it.
function showNotice(text, isError) {
  clearTimeout(noticeTimer);
  notice.textContent = text;
  notice.className = isError ? 'bad' : '';
  notice.hidden = false;
  if (!isError) noticeTimer = setTimeout(hideNotice, noticeTimeoutMs);
}

function hideNotice() {
  notice.hidden = true;
}

// formToJSON returns the body for a form's route. Checkboxes become a list of the checked values, and a named
// button becomes true if it was the one pressed.
function formToJSON(form, submitter) {
  const body = {};
  for (const field of form.querySelectorAll('[name]')) {
    if (field.type === 'checkbox') {
      body[field.name] ??= [];
      if (field.checked) body[field.name].push(field.value);
    } else if (field.type === 'submit') {
      body[field.name] = field === submitter;
    } else {
      body[field.name] = field.type === 'number' ? field.valueAsNumber : field.value;
    }
  }
  return JSON.stringify(body);
}

// submitForm posts a form as JSON. The form's data-done attribute holds the message for a success.
async function submitForm(event) {
  event.preventDefault();
  const form = event.target;
  const successText = form.dataset.done;
  if (form.hasAttribute('aria-busy')) return;
  form.setAttribute('aria-busy', 'true');
  try {
    const body = formToJSON(form, event.submitter);
    const response = await fetchWithToken(form.action, {'Content-Type': 'application/json'}, {method: 'POST', body});
    if (response.ok) {
      form.reset();
      showNotice(successText, false);
    } else {
      showNotice((await response.json()).error, true);
    }
  } catch {
    showNotice('bob serve did not respond, so the action may not have happened. Your input is still in the form.', true);
  }
  form.removeAttribute('aria-busy');
  refresh();
}

function handleKey(event) {
  const form = event.target.form;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form) form.requestSubmit(form.querySelector('button'));
  if (event.key === 'Escape') hideNotice();
}

async function handleClick(event) {
  const link = event.target.closest('a[href]');
  const url = link && new URL(link.getAttribute('href'), location);
  const isOtherPage = url?.origin === location.origin && url.pathname + url.search !== currentPath();
  const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.target === notice) {
    hideNotice();
  } else if (event.target.matches('[data-copy]')) {
    getSelection().selectAllChildren(event.target.previousElementSibling);
    await navigator.clipboard.writeText(getSelection().toString());
    showNotice('Copied.', false);
  } else if (isOtherPage && !opensNewTab) {
    // The script follows the link itself, because the browser would not send the token.
    // Each entry of the history keeps its scroll position as its state.
    event.preventDefault();
    history.replaceState(scrollY, '');
    history.pushState(0, '', url);
    refresh();
  }
}

addEventListener('submit', submitForm);
addEventListener('keydown', handleKey);
addEventListener('click', handleClick);
addEventListener('popstate', refresh);
addEventListener('online', refresh);
document.addEventListener('visibilitychange', refresh);

storeToken();
if (!isLocked()) {
  shownPath = currentPath();
  scrollOnArrival(scrollY);
}
refresh();
