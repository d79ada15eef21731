// This script runs in every frame, before the page's own scripts. A page can change between the gate's
// check and the input, so the script blocks real input unless it reaches the intended element, unchanged.
(() => {
  let aimed = null, missed = false;
  const meaning = node => [node.isContentEditable || node.textContent, node.ariaLabel, node.href, node.ariaDisabled, node.matches(':disabled')].join();

  globalThis.aim = (node, dragging) => {
    const text = node?.nodeType === Node.TEXT_NODE;
    if (text) node = node.assignedSlot ?? node.parentElement ?? node.parentNode.host;
    else if (node?.nodeType === Node.DOCUMENT_NODE) node = node.documentElement;
    // An event's path omits the inside of a closed shadow root, so aim at the root's host.
    for (let root = node?.getRootNode(); root?.host; root = root.host.getRootNode()) {
      if (root.mode === 'closed') node = root.host;
    }
    aimed = node && {node, text, dragging, meaning: meaning(node)};
  };

  function reaches(event) {
    const path = event.composedPath();
    return aimed && (aimed.text ? path.slice(0, 1) : path).some(node => node === aimed.node || node.control === aimed.node);
  }

  function guard(types, passes) {
    for (const type of types) {
      addEventListener(type, event => {
        if (!event.isTrusted || passes(event)) return;
        event.preventDefault();
        event.stopImmediatePropagation();
      }, true);
    }
  }

  function lands(onTarget) {
    report(onTarget ? 'landed' : 'strayed');
    missed = !onTarget;
    return onTarget;
  }

  guard(['pointerdown'], event => lands(reaches(event) && aimed.meaning === meaning(aimed.node)));
  guard(['keydown', 'beforeinput'], event => lands(reaches(event)));
  guard(['mousedown', 'click'], () => !missed);
  guard(['pointerup', 'mouseup'], event => !missed && (aimed?.dragging || reaches(event)));

  // Hide the caret, because its blinking would count as a change on the screen.
  const still = new CSSStyleSheet();
  still.replaceSync('* { caret-color: transparent !important }');
  document.adoptedStyleSheets.push(still);
})();
