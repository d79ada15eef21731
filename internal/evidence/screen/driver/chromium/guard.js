// Runs in every frame before the page's own scripts. A page can shift between the gate and the
// input, so this lets real input reach only the element that was aimed at, as it was then.
(() => {
  let aimed = null, missed = false;
  const meaning = node => [node.isContentEditable || node.textContent, node.ariaLabel, node.href, node.ariaDisabled, node.matches(':disabled')].join();

  globalThis.aim = (node, dragging) => {
    const text = node?.nodeType === Node.TEXT_NODE;
    if (text) node = node.assignedSlot ?? node.parentElement ?? node.parentNode.host;
    else if (node?.nodeType === Node.DOCUMENT_NODE) node = node.documentElement;
    // Events say nothing of what is inside a closed shadow root.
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
    return !(missed = !onTarget);
  }

  guard(['pointerdown'], event => lands(reaches(event) && aimed.meaning === meaning(aimed.node)));
  guard(['keydown', 'beforeinput'], event => lands(reaches(event)));
  guard(['mousedown', 'click'], () => !missed);
  guard(['pointerup', 'mouseup'], event => !missed && (aimed?.dragging || reaches(event)));

  // A caret that blinks would be a change on the screen.
  const still = new CSSStyleSheet();
  still.replaceSync('* { caret-color: transparent !important }');
  document.adoptedStyleSheets.push(still);
})();
