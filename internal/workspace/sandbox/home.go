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

// After an install pyenv rewrites its shims, and fails the install if it cannot. They are read-only in a box,
// so a hook turns the rewrite off.
const (
	pyenvHooks    = ".config/pyenv.d"
	pyenvNoRehash = "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"
)

// These allow-lists name the settings that say where packages come from. The user's files are not copied
// whole, because they also contain tokens.
var (
	npmSettings   = anyOf(`(@[^:]+:)?registry|(https-|no)?proxy|cafile|strict-ssl`)
	pipSettings   = anyOf(`(extra[-_])?index[-_]url|find[-_]links|trusted[-_]host|cert|proxy|timeout`)
	uvSettings    = anyOf(`(extra-)?index-url|url|name|default|native-tls`)
	cargoSettings = anyOf(`replace-with|(local-)?registry|index|protocol|proxy|cainfo`)
	mavenSettings = regexp.MustCompile(`(?s)<mirrors>.*?</mirrors>|<proxies>.*?</proxies>`)

	xmlSecrets = regexp.MustCompile(`(?s)<!--.*?-->|<username>.*?</username>|<password>.*?</password>`)
	urlLogin   = regexp.MustCompile(`://[^/\s]*@`)
)

// planHome works out the files that each box's home folder starts with.
func (h *host) planHome(user environment) {
	home := user["HOME"]
	config := cmp.Or(user["XDG_CONFIG_HOME"], home+"/.config")
	cargo := cmp.Or(user["CARGO_HOME"], home+"/.cargo")
	h.homeFiles = map[string]string{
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
	// Scripts installed by `pip install --user` look for their packages under HOME. A .pth file leads them to
	// the user's.
	for _, site := range globUnder(home, ".local/lib/python*/site-packages") {
		if h.view.show(site) {
			h.homeFiles[filepath.Join(".local/lib", filepath.Base(filepath.Dir(site)), "site-packages/host.pth")] = site + "\n"
		}
	}
}

// readFirst returns the content of the first file that can be read, or "" if none can.
func readFirst(paths ...string) string {
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			return string(text)
		}
	}
	return ""
}

// keepSettings returns only the allowed keys of an INI or TOML file, under their section headings. It also
// removes any login from an address.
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
		default:
			// Any other line continues the value above it, and is kept if that was.
		}
		if keeping {
			kept.WriteString(heading + strings.TrimRight(line, "\r\n") + "\n")
			heading = ""
		}
	}
	return urlLogin.ReplaceAllString(kept.String(), "://")
}

// keepMavenSettings returns only the mirrors and proxies of a settings.xml, without their logins.
func keepMavenSettings(text string) string {
	kept := strings.Join(mavenSettings.FindAllString(xmlSecrets.ReplaceAllString(text, ""), -1), "\n")
	if kept == "" {
		return ""
	}
	return "<settings>\n" + urlLogin.ReplaceAllString(kept, "://") + "\n</settings>\n"
}

// makeHome creates a box's home folder. An existing one is left alone, because a command may have put links
// in it that would lead bob's writes anywhere on the host.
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
