// The server draws every page. This asks again for the one on show, and brings it level.
// It never makes markup out of text.
'use strict';

const main = document.getElementById('main');
const connection = document.getElementById('connection');
const notice = document.getElementById('notice');

const address = new URL(location);
if (address.searchParams.has('token')) {
  if (!main.querySelector('.locked')) localStorage.setItem('token', address.searchParams.get('token'));
  address.searchParams.delete('token');
  history.replaceState(null, '', address);
}

const here = () => location.pathname + location.search;

function ask(url, headers, more) {
  return fetch(url, {...more, headers: {...headers, Authorization: `Bearer ${localStorage.getItem('token')}`}});
}

// What the reader has done to the page, and the server knows nothing of.
const theirs = new Set(['open', 'aria-busy']);

// level keeps each node that it can, and with it the focus, the scrolling and a half-typed answer.
function level(old, fresh) {
  const named = new Map([...old.children].filter(child => child.id).map(child => [child.id, child]));
  const wanted = new Set([...fresh.children].map(child => child.id));
  named.forEach((child, id) => wanted.has(id) || child.remove());
  let at = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    let twin = node.id ? named.get(node.id) : at?.id ? null : at;
    // Skip what is gone from before a node that stays, since to move that would blur it.
    while (twin && at !== twin && !at.id) {
      const gone = at;
      at = at.nextSibling;
      gone.remove();
    }
    if (twin?.nodeName !== node.nodeName) {
      old.insertBefore(node, at);
      continue;
    }
    if (twin === at) at = at.nextSibling;
    else old.insertBefore(twin, at);
    if (twin.isEqualNode(node)) continue;
    if (twin.nodeType !== Node.ELEMENT_NODE) {
      twin.nodeValue = node.nodeValue;
      continue;
    }
    for (const name of new Set([...twin.getAttributeNames(), ...node.getAttributeNames()])) {
      if (theirs.has(name)) continue;
      if (node.hasAttribute(name)) twin.setAttribute(name, node.getAttribute(name));
      else twin.removeAttribute(name);
    }
    level(twin, node);
  }
  while (at) {
    const gone = at;
    at = at.nextSibling;
    gone.remove();
  }
}

function arrive(top) {
  const target = location.hash && document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target) target.scrollIntoView();
  else scrollTo(0, top);
  const active = main.querySelector('.node.waiting rect, .node.failed rect') ?? main.querySelector('.node.running rect');
  if (active) active.closest('.graph').scrollLeft += active.getBoundingClientRect().left - innerWidth / 2 + 70;
}

let shown = main.querySelector('.locked') ? '' : here();
let tag = '', timer, latest = 0;

function say(state, lost) {
  if (connection.textContent !== state) connection.textContent = state;
  connection.classList.toggle('lost', lost);
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest, url = here(), began = performance.now();
  try {
    const reply = await ask(url, url === shown && tag ? {'If-None-Match': tag} : {}, {signal: AbortSignal.timeout(30000)});
    const text = await reply.text();
    if (turn !== latest) return;
    if (reply.status !== 304) {
      const page = new DOMParser().parseFromString(text, 'text/html'), fresh = page.getElementById('main');
      if (url === shown) {
        level(main, fresh);
      } else {
        main.replaceChildren(...fresh.childNodes);
        if (shown) main.focus({preventScroll: true});
        arrive(history.state ?? 0);
      }
      [shown, tag, document.title] = [url, reply.headers.get('ETag'), page.title];
    }
    say(reply.status === 401 ? '' : 'Up to date', false);
  } catch {
    if (turn !== latest) return;
    say('Out of date: reconnecting…', true);
  }
  const pause = Math.min(4 * (performance.now() - began), 10000);
  timer = setTimeout(refresh, Math.max(document.hidden ? 5000 : 700, pause));
}

let fading;

function tell(text, bad) {
  clearTimeout(fading);
  [notice.textContent, notice.className, notice.hidden] = [text, bad ? 'bad' : '', false];
  if (!bad) fading = setTimeout(() => { notice.hidden = true; }, 5000);
}

// bodyOf is a form as the JSON of its route.
function bodyOf(form, submitter) {
  const body = {};
  for (const field of form.querySelectorAll('[name]')) {
    if (field.type === 'checkbox') body[field.name] = [...body[field.name] ?? [], ...field.checked ? [field.value] : []];
    else if (field.type === 'submit') body[field.name] = field === submitter;
    else body[field.name] = field.type === 'number' ? field.valueAsNumber : field.value;
  }
  return JSON.stringify(body);
}

addEventListener('submit', async event => {
  event.preventDefault();
  const form = event.target, done = form.dataset.done;
  if (form.hasAttribute('aria-busy')) return;
  form.setAttribute('aria-busy', 'true');
  try {
    const reply = await ask(form.action, {'Content-Type': 'application/json'}, {method: 'POST', body: bodyOf(form, event.submitter)});
    if (reply.ok) form.reset();
    tell(reply.ok ? done : (await reply.json()).error, !reply.ok);
  } catch {
    tell('bob serve did not answer, so this may not have been done. What you typed is kept.', true);
  }
  form.removeAttribute('aria-busy');
  refresh();
});

addEventListener('keydown', event => {
  const form = event.target.form;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form) form.requestSubmit(form.querySelector('button'));
  if (event.key === 'Escape') notice.hidden = true;
});

addEventListener('click', async event => {
  const link = event.target.closest('a[href]'), to = link && new URL(link.getAttribute('href'), location);
  if (event.target === notice) {
    notice.hidden = true;
  } else if (event.target.matches('[data-copy]')) {
    getSelection().selectAllChildren(event.target.previousElementSibling);
    await navigator.clipboard.writeText(getSelection().toString());
    tell('Copied.');
  } else if (to?.origin === location.origin && to.pathname + to.search !== here() && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.replaceState(scrollY, '');
    history.pushState(0, '', to);
    refresh();
  }
});

for (const change of ['popstate', 'online']) addEventListener(change, refresh);
document.addEventListener('visibilitychange', refresh);
if (shown) arrive(scrollY);
refresh();
