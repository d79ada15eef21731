package js

import "bob/internal/lang/spec"

var diagnosis = spec.Diagnosis{
	Cures: []spec.Cure{
		{
			Pattern: `Cannot find module '[./][^']*\b(?:dist|build|generated)\b|Failed to resolve entry for package|did not initialize yet`,
			Advice:  "The tests need files that are built or generated. Add that step to `setup`.",
		},
		{
			Pattern: `Cannot find (?:module|package) '([^./'][^']*)'`,
			Advice:  "Install ${1} in `setup`, with the project's dev dependencies.",
		},
		{
			Pattern: `Executable doesn't exist at|Could not find (?:Chrome|Chromium)`,
			Advice:  "The tests need a browser. Install it on this machine, as `npx playwright install` does.",
		},
		{
			Pattern: `ERR_PNPM_UNSUPPORTED_ENGINE|The engine "node" is incompatible|error code EBADENGINE`,
			Advice:  "Install the version of Node that the project asks for, and put it first on PATH.",
		},
	},
	Aborts:      []string{`^FATAL ERROR: .*heap.*`, `^Error: Worker exited unexpectedly.*`},
	Uncollected: "Check the runner's root and its pattern for test files, and the folder in which `test` starts it.",
	ModuleFiles: []string{"package.json"},
	Unbuilt:     "Make %s a member of the workspace, or install it in `setup` and run its tests or its build in `test`.",
	Settings:    []string{"**/{.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,pnpm-workspace.yaml}"},
	Logins:      `^(?:YARN_NPM_AUTH_(?:TOKEN|IDENT)|COREPACK_NPM_TOKEN)$`,
}
