package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const gitConfig = `[user]
	name = bob
	email = bob@localhost
[safe]
	directory = *
[gc]
	auto = 0
[maintenance]
	auto = false
`

// After an install pyenv rewrites its shims, and fails the install if it cannot.
const (
	pyenvHooks    = ".config/pyenv.d"
	pyenvNoRehash = "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"
)

// The settings that say where packages come from. The same files hold tokens.
var (
	npmSettings   = anyOf(`(@[^:]+:)?registry|(https-|no)?proxy|cafile|strict-ssl`)
	pipSettings   = anyOf(`(extra[-_])?index[-_]url|find[-_]links|trusted[-_]host|cert|proxy|timeout`)
	uvSettings    = anyOf(`(extra-)?index-url|url|name|default|native-tls`)
	cargoSettings = anyOf(`replace-with|(local-)?registry|index|protocol|proxy|cainfo`)
	mavenSettings = regexp.MustCompile(`(?s)<mirrors>.*?</mirrors>|<proxies>.*?</proxies>`)

	xmlSecrets = regexp.MustCompile(`(?s)<!--.*?-->|<username>.*?</username>|<password>.*?</password>`)
	urlLogin   = regexp.MustCompile(`://[^/\s]*@`)
)

// furnishHome works out the files that each box's home folder starts with.
func (h *host) furnishHome(user environment) {
	home := user["HOME"]
	config := cmp.Or(user["XDG_CONFIG_HOME"], home+"/.config")
	cargo := cmp.Or(user["CARGO_HOME"], home+"/.cargo")
	h.home = map[string]string{
		".gitconfig":                        gitConfig,
		pyenvHooks + "/exec/no-rehash.bash": pyenvNoRehash,
		".config/go/telemetry/mode":         "off",

		".tool-versions":       readFirst(home + "/.tool-versions"),
		".npmrc":               keepSettings(npmSettings, readFirst(user["NPM_CONFIG_USERCONFIG"], home+"/.npmrc")),
		".config/pip/pip.conf": keepSettings(pipSettings, readFirst(user["PIP_CONFIG_FILE"], config+"/pip/pip.conf", home+"/.pip/pip.conf")),
		".config/uv/uv.toml":   keepSettings(uvSettings, readFirst(config+"/uv/uv.toml")),
		".cargo/config.toml":   keepSettings(cargoSettings, readFirst(cargo+"/config.toml", cargo+"/config")),
		".m2/settings.xml":     keepMavenSettings(readFirst(home + "/.m2/settings.xml")),
	}
	// The scripts of `pip install --user` look for their packages under HOME.
	for _, site := range matches(home, ".local/lib/python*/site-packages") {
		if h.view.show(site) {
			h.home[filepath.Join(".local/lib", filepath.Base(filepath.Dir(site)), "site-packages/host.pth")] = site + "\n"
		}
	}
}

func readFirst(paths ...string) string {
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			return string(text)
		}
	}
	return ""
}

// keepSettings cuts an INI or TOML file down to the allowed keys, under their
// section headings and without the logins that addresses may hold.
func keepSettings(allowed *regexp.Regexp, text string) string {
	var kept strings.Builder
	heading := ""
	keeping := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		key, _, assigns := strings.Cut(trimmed, "=")
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
			continue
		case trimmed[0] == '[':
			heading = trimmed + "\n"
			keeping = false
		case assigns:
			keeping = allowed.MatchString(strings.TrimSpace(key))
		} // any other line continues the value above it
		if keeping {
			kept.WriteString(heading + strings.TrimRight(line, "\r\n") + "\n")
			heading = ""
		}
	}
	return urlLogin.ReplaceAllString(kept.String(), "://")
}

func keepMavenSettings(text string) string {
	kept := strings.Join(mavenSettings.FindAllString(xmlSecrets.ReplaceAllString(text, ""), -1), "\n")
	if kept == "" {
		return ""
	}
	return "<settings>\n" + urlLogin.ReplaceAllString(kept, "://") + "\n</settings>\n"
}

// makeHome creates a box's home folder. One that exists is left alone: a command
// may have put links in it that lead anywhere.
func makeHome(dir string, files, links map[string]string) error {
	if _, err := os.Lstat(dir); err == nil {
		return nil
	}
	draft := dir + ".new"
	if err := Remove(draft); err != nil {
		return err
	}
	for name, text := range files {
		if text == "" {
			continue
		}
		path := filepath.Join(draft, name)
		if err := cmp.Or(makeFolders(filepath.Dir(path)), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for name, target := range links {
		path := filepath.Join(draft, name)
		if err := cmp.Or(makeFolders(filepath.Dir(path)), os.Symlink(target, path)); err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}
