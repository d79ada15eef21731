package sandbox

import (
	"os"
	"testing"
)

func TestBoxSetsNoVariableThatTestsCouldMistakeForTheUsers(t *testing.T) {
	eachDriver(t, []string{"bubblewrap"}, func(w *world) {
		w.Setenv("CI", "")
		w.Setenv("TERM", "xterm-256color")
		w.prints(`echo "$TERM"; printenv NO_COLOR CI PAGER EDITOR || true`, "xterm-256color")
	})
}

func TestToolInNodeModulesFindsItsFilesAndTheCheckoutsComeLast(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		modules := w.home + "/tools/node_modules"
		write(w, w.home, map[string]string{
			"tools/private": "private", "tools/node_modules/dep/text": "hello", "tools/node_modules/.bin/keep": "",
			"tools/node_modules/greet/bin/greet": "#!/bin/sh\ncat \"${0%/*}/../dep/text\"\n",
		})
		check(w, os.Symlink("../greet/bin/greet", modules+"/.bin/greet"))
		w.options.Checkout = w.home + "/repo"
		prependPath(w, modules+"/.bin", w.home+"/repo/node_modules/.bin")
		write(w, w.box.Dir+"/node_modules/.bin", map[string]string{"greet": "#!/bin/sh\necho fake\n", "own": "#!/bin/sh\necho own\n"})
		w.prints("greet; own", "helloown")
		w.fails("cat " + quote(w.home, "tools/private"))
	})
}

func TestInstalledBrowsersAreFoundAndStayUnchanged(t *testing.T) {
	for name, folder := range map[string]string{"default": ".cache/ms-playwright", "variable": "browsers"} {
		t.Run(name, func(t *testing.T) {
			eachDriver(t, confiningDrivers, func(w *world) {
				browsers := w.home + "/" + folder
				write(w, browsers, map[string]string{"chromium-1/chrome": "old"})
				w.Setenv("PLAYWRIGHT_BROWSERS_PATH", map[string]string{"variable": browsers}[name])
				w.online(`mkdir "$PLAYWRIGHT_BROWSERS_PATH/firefox-1"; echo new >"$PLAYWRIGHT_BROWSERS_PATH/firefox-1/firefox"`)
				w.prints(`cat "$PLAYWRIGHT_BROWSERS_PATH/chromium-1/chrome" ~/.cache/ms-playwright/firefox-1/firefox`, "oldnew")
				w.run(Command{Script: `echo changed >"$PLAYWRIGHT_BROWSERS_PATH/chromium-1/chrome"`})
				w.fileIs(browsers+"/chromium-1/chrome", "old")
				if exists(browsers + "/firefox-1") {
					w.Error("the box installed a browser in the user's folder")
				}
			})
		})
	}
}

func TestMiseSettingsKeepOnlyWhatChoosesVersions(t *testing.T) {
	const tools = "[tools]\nnode = [\n  \"22\",\n]\n"
	got := keepMiseVersions(tools + "[env]\nTOKEN = \"secret\"\n[settings]\nidiomatic_version_file_enable_tools = [\"node\"]\ngithub_token = \"secret\"")
	if want := tools + "[settings]\nidiomatic_version_file_enable_tools = [\"node\"]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
