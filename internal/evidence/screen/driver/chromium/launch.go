package chromium

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/evidence/screen/driver"
)

// Find returns the path of the browser: the program that BOB_BROWSER names, or else the first known one that is
// installed.
func Find() (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	missing := "no browser was found"
	if name := os.Getenv("BOB_BROWSER"); name != "" {
		names = []string{name}
		missing = "BOB_BROWSER is " + name + ", which cannot be run"
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", driver.MissingError(missing + "; install Chromium " +
		"(`apt install chromium`, or `brew install --cask google-chrome`), or set BOB_BROWSER to its program")
}

// Shell runs a script to its end, with a temporary folder of its own in TMPDIR.
type Shell func(ctx context.Context, script string, stdin io.Reader, stdout io.Writer) (proc.Result, error)

const browserTimeout = 7 * 24 * time.Hour

// runUnconfined is the Shell that uses no sandbox. The script gets an empty home folder, and none of the user's
// settings.
func runUnconfined(ctx context.Context, script string, stdin io.Reader, stdout io.Writer) (proc.Result, error) {
	home, err := os.MkdirTemp("", "bob-")
	if err != nil {
		return proc.Result{}, err
	}
	defer os.RemoveAll(home)
	return proc.Run(ctx, proc.Cmd{Path: "sh", Args: []string{"-c", script}, Stdin: stdin, Stdout: stdout, Timeout: browserTimeout,
		Env: append(proc.Environ("PATH", "LANG", "TZ"), "HOME="+home, "TMPDIR="+home)})
}

// freshFolder empties a folder as far as it can, and creates a new folder inside it. The name is new because the
// remaining processes of a killed browser may still write to the old one.
func freshFolder(in string) (string, error) {
	_ = os.RemoveAll(in)
	if err := os.MkdirAll(in, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(in, "")
}

// launchScript returns the shell script that starts the browser. The DevTools pipes are on standard input and output,
// so there is no port through which another program could control it.
func (o Options) launchScript(program, profile string) string {
	args := []string{program, "--headless", "--remote-debugging-pipe", "--no-first-run",
		"--disable-gpu", "--disable-dev-shm-usage", "--mute-audio",
		"--password-store=basic", "--use-mock-keychain", "--disable-extensions", "--disable-breakpad",
		"--deny-permission-prompts",
		"--disable-smooth-scrolling", "--force-prefers-reduced-motion", "--disable-popup-blocking",
		// These flags stop all traffic that the allow-list does not cover.
		"--host-resolver-rules=" + o.Origins.resolverRules(), "--no-proxy-server", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		// All frames share one process, so that one snapshot and one hit test see into them.
		"--disable-site-isolation-trials",
		"--disable-features=site-per-process,IsolateOrigins,IsolateSandboxedIframes,BackForwardCache,Prerender2," +
			// Nobody sees these features in a headless browser.
			"Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"}
	// Chromium's own sandbox does not start as root, or inside another sandbox.
	if os.Geteuid() == 0 || o.Shell != nil {
		args = append(args, "--no-sandbox")
	}
	for i, arg := range args {
		args[i] = text.ShellQuote(arg)
	}
	folder := `"$(mktemp -d)"`
	if profile != "" {
		folder = text.ShellQuote(profile)
	}
	return "exec " + strings.Join(args, " ") + " --user-data-dir=" + folder + ` about:blank 3<&0 4>&1 </dev/null >&2`
}

// process is a running browser. It implements chromedp's Allocator.
type process struct {
	conn   *chromedp.PipeConn
	ended  chan struct{}
	result proc.Result
	err    error
}

func startProcess(ctx context.Context, shell Shell, script string) *process {
	commands, send := io.Pipe()
	receive, replies := io.Pipe()
	p := &process{conn: chromedp.NewPipeConn(receive, send), ended: make(chan struct{})}
	go func() {
		p.result, p.err = shell(ctx, script, commands, replies)
		close(p.ended)
		_ = commands.Close()
		_ = replies.Close()
	}()
	context.AfterFunc(ctx, func() { _ = p.conn.Close() })
	return p
}

func (p *process) Allocate(ctx context.Context, options ...chromedp.BrowserOption) (*chromedp.Browser, error) {
	return chromedp.NewBrowserTransport(ctx, p.conn, options...)
}

func (p *process) Wait() { <-p.ended }
