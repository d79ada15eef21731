package js

import (
	"cmp"

	"bob/internal/lang/spec"
)

var toolchain = spec.Toolchain{
	NetworkVariables: []string{
		`NODE_EXTRA_CA_CERTS`,
		`(?i:NPM_CONFIG_(REGISTRY|(HTTPS_|NO)?PROXY|CAFILE|STRICT_SSL))|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY`,
	},

	Env:        spec.Env{"npm_config_update_notifier": "false", "npm_config_fund": "false", "npm_config_audit": "false"},
	OfflineEnv: spec.Env{"npm_config_offline": "true"},
	HomeEnv:    func(home string) spec.Env { return spec.Env{"npm_config_prefix": home + "/.local"} },

	Roots:          []spec.Root{{Variable: "NVM_DIR"}, {Variable: "VOLTA_HOME", Manager: ".volta"}},
	InstallMarks:   []string{"lib/node_modules"},
	InstallSecrets: []string{".npmrc", "etc/npmrc"},

	Caches:   caches,
	Settings: settings,
}

func caches(user spec.User) []spec.Cache {
	npm := cmp.Or(user.Env["npm_config_cache"], user.Env["NPM_CONFIG_CACHE"], user.Home+"/.npm")
	return []spec.Cache{{Name: "npm", Tool: "npm", Host: npm + "/_cacache", Link: ".npm/_cacache"}}
}

func settings(user spec.User) []spec.SettingsFile {
	return []spec.SettingsFile{{
		Path:    ".npmrc",
		Sources: []string{user.Env["NPM_CONFIG_USERCONFIG"], user.Home + "/.npmrc"},
		Keys:    `(@[^:]+:)?registry|(https-|no)?proxy|cafile|strict-ssl`,
	}}
}
