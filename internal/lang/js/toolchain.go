package js

import (
	"cmp"
	"regexp"

	"bob/internal/lang/spec"
)

var toolchain = spec.Toolchain{
	Variables: []string{`PLAYWRIGHT_(BROWSERS_PATH|SKIP_\w+)|COREPACK_(ENABLE_(STRICT|PROJECT_SPEC)|DEFAULT_TO_LATEST|INTEGRITY_KEYS)`},
	NetworkVariables: []string{
		`NODE_EXTRA_CA_CERTS|PLAYWRIGHT_DOWNLOAD_HOST`,
		`(?i:NPM_CONFIG_(REGISTRY|(HTTPS_|NO)?PROXY|CAFILE|STRICT_SSL))|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY`,
	},

	Env: spec.Env{
		"npm_config_update_notifier": "false", "npm_config_fund": "false", "npm_config_audit": "false",
		// Corepack would otherwise ask before a download, and add a field to package.json.
		"COREPACK_ENABLE_DOWNLOAD_PROMPT": "0", "COREPACK_ENABLE_AUTO_PIN": "0",
	},
	// These runners watch for changes, write missing snapshots, or obey a forgotten .only.
	CIManifest: "package.json",
	NeedsCI:    regexp.MustCompile(`vitest|jest|react-scripts|react-app-rewired|craco|@playwright/test|"ava"|mocha|karma|@angular/cli`),
	OfflineEnv: spec.Env{"npm_config_offline": "true", "COREPACK_ENABLE_NETWORK": "0"},
	HomeEnv:    func(home string) spec.Env { return spec.Env{"npm_config_prefix": home + "/.local"} },

	Roots:          []spec.Root{{Variable: "NVM_DIR"}, {Variable: "VOLTA_HOME", Manager: ".volta"}},
	InstallMarks:   []string{"lib/node_modules"},
	PackageFolders: []string{"node_modules"},
	InstallSecrets: []string{".npmrc", "etc/npmrc"},

	Caches:   caches,
	Settings: settings,
}

func caches(user spec.User) []spec.Cache {
	npm := cmp.Or(user.Env["npm_config_cache"], user.Env["NPM_CONFIG_CACHE"], user.Home+"/.npm")
	corepack := cmp.Or(user.Env["XDG_CACHE_HOME"], user.Home+"/.cache") + "/node/corepack"
	return []spec.Cache{
		{Name: "npm", Tool: "npm", Host: npm + "/_cacache", Link: ".npm/_cacache"},
		{Name: "corepack", Host: corepack, Variable: "COREPACK_HOME", InstallDepth: 3},
		// Playwright for Python and for Java use the same browsers.
		{
			Name: "playwright", Host: user.CacheDir + "/ms-playwright", Variable: "PLAYWRIGHT_BROWSERS_PATH", Link: ".cache/ms-playwright",
			KeepPath: true, InstallDepth: 1,
		},
		{Name: "puppeteer", Host: user.Home + "/.cache/puppeteer", Variable: "PUPPETEER_CACHE_DIR", InstallDepth: 2},
		{Name: "cypress", Host: user.CacheDir + "/Cypress", Variable: "CYPRESS_CACHE_FOLDER", InstallDepth: 1},
	}
}

func settings(user spec.User) []spec.SettingsFile {
	return []spec.SettingsFile{{
		Path:    ".npmrc",
		Sources: []string{user.Env["NPM_CONFIG_USERCONFIG"], user.Home + "/.npmrc"},
		Keys:    `(@[^:]+:)?registry|(https-|no)?proxy|cafile|strict-ssl`,
	}}
}
