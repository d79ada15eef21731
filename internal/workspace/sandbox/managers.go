package sandbox

import (
	"cmp"
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

// versionManagers is the toolchain of mise and asdf, which serve many languages. Their shims find the installed tools through
// a data folder, and the default versions in files under HOME.
var versionManagers = spec.Toolchain{
	Variables: []string{`(ASDF|MISE)_[A-Z0-9_]+_VERSION|MISE_ENV`},
	Roots: []spec.Root{
		{Variable: "ASDF_DIR"},
		{Variable: "ASDF_DATA_DIR", Manager: ".asdf", Default: ".asdf"},
		{Variable: "MISE_DATA_DIR", Manager: "mise", Default: ".local/share/mise", Env: spec.Env{
			// mise asks before it reads a project's settings, since they can run code. So can all else in a box.
			"MISE_TRUSTED_CONFIG_PATHS": "/",
			// The data folder is read-only, so mise need not look for newer versions.
			"MISE_OFFLINE": "1",
		}},
	},
	InstallMarks: []string{"installs"},
	Settings:     versionManagerSettings,
}

func versionManagerSettings(user spec.User) []spec.SettingsFile {
	mise := cmp.Or(user.Env["MISE_CONFIG_DIR"], cmp.Or(user.Env["XDG_CONFIG_HOME"], user.Home+"/.config")+"/mise")
	return []spec.SettingsFile{{
		Path:    ".tool-versions",
		Sources: []string{user.Home + "/.tool-versions"},
		Filter:  func(content string) string { return content },
	}, {
		Path:    ".asdfrc",
		Sources: []string{user.Env["ASDF_CONFIG_FILE"], user.Home + "/.asdfrc"},
		Keys:    `legacy_version_file`,
	}, {
		Path:    ".config/mise/config.toml",
		Sources: []string{user.Env["MISE_GLOBAL_CONFIG_FILE"], mise + "/config.toml", mise + ".toml", user.Home + "/mise.toml", user.Home + "/.mise.toml"},
		Filter:  keepMiseVersions,
	}}
}

var (
	miseVersionTable = regexp.MustCompile(`^\[(tools|alias|tool_alias)[\].]`)
	miseVersionKeys  = anyOf(`experimental|legacy_version_file|idiomatic_version_file\w*|(disable|enable)_tools`)
	tableHeading     = regexp.MustCompile(`^\[.*\]\s*(#.*)?$`)
)

// keepMiseVersions returns the parts of mise's settings that choose versions. The others may contain tokens.
func keepMiseVersions(content string) string {
	var versions, settings strings.Builder
	heading := ""
	for line := range strings.Lines(content + "\n") {
		if trimmed := strings.TrimSpace(line); tableHeading.MatchString(trimmed) {
			heading = trimmed
		}
		switch {
		case miseVersionTable.MatchString(heading):
			versions.WriteString(line)
		case strings.HasPrefix(heading, "[settings]"):
			settings.WriteString(line)
		}
	}
	return versions.String() + keepSettings(miseVersionKeys, settings.String())
}
