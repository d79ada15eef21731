package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/chromedp/chromedp"

	"bob/internal/base/testkit"
)

// browser is a tab of headless Chromium. It has a fresh profile, and can reach no host but 127.0.0.1.
type browser struct {
	*world
	ctx context.Context
}

func (w *world) browser() browser {
	w.Helper()
	testkit.Need(w, "chromium")
	// The home is not in the test's own folder, because Chromium's sockets need a short path.
	home, err := os.MkdirTemp("", "chromium-")
	w.must(err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox,
		chromedp.NoInheritEnv,
		chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")),
		chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	w.Cleanup(func() {
		closeTab()
		closeBrowser()
		_ = os.RemoveAll(home)
	})
	b := browser{w, ctx}
	b.run(chromedp.EmulateViewport(1200, 800))
	return b
}

func (b browser) run(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b browser) open(url string) {
	b.Helper()
	b.run(chromedp.Navigate(url))
}

// eval formats a JavaScript expression, evaluates it in the page, and returns its value as text. It awaits a promise.
func (b browser) eval(script string, args ...any) string {
	b.Helper()
	expression := "Promise.resolve(" + fmt.Sprintf(script, args...) + ").then(String)"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

// waitForText waits until the first element that matches selector contains text.
func (b browser) waitForText(selector, text string) {
	b.Helper()
	b.waitFor(fmt.Sprintf("%s contained %q", selector, text), func() bool {
		return strings.Contains(b.eval("document.querySelector(%q)?.textContent", selector), text)
	})
}

func (b browser) click(selector string) {
	b.Helper()
	b.run(chromedp.Click(chromedp.CSS(selector)))
}

func (b browser) typeText(selector, text string) {
	b.Helper()
	b.run(chromedp.SendKeys(chromedp.CSS(selector), text))
}
