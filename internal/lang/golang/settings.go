package golang

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

var lintConfigs = []spec.LintConfig{
	{Glob: "**/{.golangci.{yml,yaml,toml,json},.custom-gcl.*,staticcheck.conf,revive.toml,.revive.toml}"},
}

var taskFiles = []spec.TaskFile{{Runners: []string{"mage"}, Glob: "**/{magefile.go,magefiles/*.go}"}}

// moduleVersion matches a requirement or a replacement in go.mod.
var moduleVersion = regexp.MustCompile(`\S+ v\d\S*`)

var lockers = []spec.Locker{
	{
		Manifest: "go.mod",
		Lock:     "go.sum",
		Pins:     func(manifest string) string { return strings.Join(moduleVersion.FindAllString(manifest, -1), "\n") },
		Enforced: true,
		Program:  "go",
		// Unlike go mod tidy, this keeps a requirement that no code imports yet. A workspace allows no -mod=mod.
		Update: `go mod download && case "$(go env GOWORK)" in ""|off) go list -mod=mod -e -deps -test ./... >/dev/null;; esac`,
	},
	{Manifest: "go.mod", Lock: "go.work.sum"},
	{Manifest: "go.work", Lock: "go.work.sum"},
}
