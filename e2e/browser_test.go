package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/chromedp/chromedp"

	"bob/internal/base/testkit"
)

// browser is headless Chromium, with a fresh profile and no way to look up a name.
type browser struct {
	*world
	ctx context.Context
}

func (w *world) browser() browser {
	w.Helper()
	testkit.Need(w, "chromium")
	home, err := os.MkdirTemp("", "chromium-") // its sockets need a short path
	w.must(err)
	ctx, free := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.NoInheritEnv,
		chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")), chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	w.Cleanup(func() {
		closeTab()
		free()
		_ = os.RemoveAll(home)
	})
	b := browser{w, ctx}
	b.do(chromedp.EmulateViewport(1200, 800))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b browser) open(url string) {
	b.Helper()
	b.do(chromedp.Navigate(url))
}

// eval is the value of a script, as text.
func (b browser) eval(script string, args ...any) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("Promise.resolve("+fmt.Sprintf(script, args...)+").then(String)", chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

// sees waits until an element holds a text.
func (b browser) sees(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf("%s held %q", selector, text), func() bool {
		return strings.Contains(b.eval("document.querySelector(%q)?.textContent", selector), text)
	})
}

func (b browser) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b browser) write(selector, text string) {
	b.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}
