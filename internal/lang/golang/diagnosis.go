package golang

import "bob/internal/lang/spec"

var diagnosis = spec.Diagnosis{
	Cures: []spec.Cure{
		{Pattern: `requires go >= ([\d.]+\d)`, Advice: "Install Go ${1} or later, and put it first on PATH."},
		{
			Pattern: `C compiler "\w+" not found|requires cgo|\.h: No such file`,
			Advice:  "A package needs cgo. Install a C compiler, and the headers of the libraries that it uses.",
		},
		{Pattern: `pattern \S+: no matching files found`, Advice: "A file to embed is missing. Generate it in `setup`."},
	},
	ErrorLines:    []string{`^(?:panic|fatal error): .+`, `^\s*Error:\s+\S.*`, `^\s*\S+\.go:\d+(?::\d+)?: \S.*`},
	PackageAborts: []string{`^(?:panic|fatal error): `},
	NotATest:      `^func TestMain\(`,
	Uncollected:   "Give `go test` the packages (./...), and the -tags that those files need.",
	ModuleFiles:   []string{"go.mod"},
	Unbuilt:       "`./...` stops at a nested go.mod, so add `go -C %s test -json ./...` to `test`, and its `go mod download` to `setup`.",
}
