package js

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

var lockFiles = []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"}

// packageManager has the commands of npm or one of its rivals.
type packageManager struct {
	name string
	// setup installs the manager if that is needed, and then the dependencies.
	setup []string
	// exec starts a program of the dependencies, and shell runs one quoted line with all such programs on its PATH.
	exec, shell string
	// everyMember runs the script %s in each member of the workspace that has it, and goes on after a failure.
	everyMember string
	// inOrder does the same with each member after those that it depends on, and stops at a failure.
	inOrder string
	// hooksNode is set if node finds the dependencies only when the manager starts it.
	hooksNode bool
}

const npmEveryMember = "npm run %s --workspaces --if-present"

// detectManager returns the project's package manager. The field packageManager counts for more than a lock file.
func detectManager(top *nodePackage) packageManager {
	name, version := "", ""
	if m := declaredManager.FindStringSubmatch(top.PackageManager); m != nil {
		name, version = m[1], m[2]
	}
	p := top.files
	hasNpmLock := p.Has("package-lock.json", "npm-shrinkwrap.json")
	switch {
	case name == "pnpm" || name == "" && p.Has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return pnpm(top, version)
	case name == "yarn" || name == "" && p.Has("yarn.lock"):
		return yarn(top, version)
	case name == "bun" || name == "" && p.Has("bun.lock", "bun.lockb") && !hasNpmLock:
		dependencies := install(p.Has("bun.lock", "bun.lockb"), "bun install --frozen-lockfile", "bun install")
		return npmLike("bun", provide("bun", "", "bun"), dependencies)
	case hasNpmLock:
		return npmLike("npm", install(true, "npm ci", "npm install"))
	}
	return npmLike("npm", "npm install --no-package-lock")
}

// declaredManager matches the field packageManager. A version in any other form is left out, since it goes into a command.
var declaredManager = regexp.MustCompile(`^(npm|pnpm|yarn|bun)@(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)?`)

// npmLike returns a manager whose node_modules the commands of npm can use.
func npmLike(name string, setup ...string) packageManager {
	return packageManager{name: name, setup: setup, exec: "npx", shell: "npx -c", everyMember: npmEveryMember, inOrder: npmEveryMember}
}

// install returns a command that installs just what the lock file pins. It falls back to one that updates the lock file,
// because setup is also how a worker brings in a new dependency.
func install(hasLock bool, frozen, updating string) string {
	if !hasLock {
		return updating
	}
	return frozen + " || " + updating
}

// provide returns a command that installs a package manager, unless one answers whose version matches a pattern.
// A shim of corepack answers too. In the sandbox, npm installs into the box's own home folder.
func provide(program, versionPattern, npmPackage string) string {
	if versionPattern == "" {
		return "command -v " + program + " || npm install -g " + npmPackage
	}
	return program + " --version | grep -E '^" + versionPattern + "' || npm install -g " + npmPackage
}

var pnpmLockVersion = regexp.MustCompile(`(?m)^lockfileVersion: ['"]?([\d.]+)`)

// pnpm asks for a version that writes the lock file in the format that it has, because any other would rewrite all of it.
func pnpm(top *nodePackage, version string) packageManager {
	format := ""
	if m := pnpmLockVersion.FindStringSubmatch(top.files.Read("pnpm-lock.yaml")); m != nil {
		format = m[1]
	}
	pattern := version
	switch {
	case version != "":
	case strings.HasPrefix(format, "5"):
		pattern, version = `7\.`, "7"
	case strings.HasPrefix(format, "6"):
		pattern, version = `8\.`, "8"
	case format == "":
		version = "10"
	default:
		pattern, version = `(9|[1-9][0-9])\.`, "10"
	}
	dependencies := install(format != "", "pnpm install --frozen-lockfile", "pnpm install --no-frozen-lockfile")
	if format == "" {
		dependencies = "pnpm install --no-lockfile"
	}
	return packageManager{
		name:        "pnpm",
		setup:       []string{provide("pnpm", pattern, "pnpm@"+version), dependencies},
		exec:        "pnpm exec",
		shell:       "pnpm exec sh -c",
		everyMember: "pnpm -r --no-bail run %s",
		inOrder:     "pnpm -r run %s",
	}
}

var berryLockVersion = regexp.MustCompile(`(?m)^__metadata:\n +version: (\d+)`)

func yarn(top *nodePackage, version string) packageManager {
	p := top.files
	lockVersion := berryLockVersion.FindStringSubmatch(p.Read("yarn.lock"))
	// Any Yarn hands over to a release that the repository contains.
	hasRelease := strings.Contains(p.Read(".yarnrc.yml"), "yarnPath:")
	if strings.HasPrefix(version, "1.") || version == "" && lockVersion == nil && !hasRelease {
		dependencies := install(p.Has("yarn.lock"), "yarn install --frozen-lockfile", "yarn install")
		return npmLike("yarn", provide("yarn", `1\.`, "yarn@1"), dependencies)
	}
	pattern := version
	switch {
	case version != "":
	case lockVersion != nil && len(lockVersion[1]) == 1 && lockVersion[1] < "7":
		pattern, version = `3\.`, "3"
	default:
		pattern, version = `4\.`, "4"
	}
	provided := provide("yarn", pattern, "@yarnpkg/cli-dist@"+version)
	if hasRelease {
		provided = provide("yarn", "", "yarn@1")
	}
	m := packageManager{
		name:      "yarn",
		setup:     []string{provided, install(p.Has("yarn.lock"), "yarn install --immutable", "yarn install --no-immutable")},
		exec:      "yarn exec",
		shell:     "yarn exec",
		hooksNode: true,
	}
	// Before Yarn 4, foreach needs a plugin. It has no way to go on after a failure, so it is used only for builds.
	if version >= "4" {
		m.inOrder = "yarn workspaces foreach -W --topological-dev --exclude . run %s"
	}
	return m
}

// run returns the command that runs a script with further arguments.
func (m packageManager) run(script string, args ...string) string {
	command := m.name + " run " + text.ShellQuote(script)
	if script == "test" && (m.name == "npm" || m.name == "yarn") {
		command = m.name + " test"
	}
	return withArgs(command, args)
}

// inMembers fills in everyMember or inOrder.
func inMembers(template, script string, args ...string) string {
	return withArgs(strings.Replace(template, "%s", text.ShellQuote(script), 1), args)
}

// withArgs adds arguments for a script to the command that runs it.
func withArgs(command string, args []string) string {
	if len(args) > 0 && strings.HasPrefix(command, "npm ") {
		command += " --"
	}
	return strings.Join(append([]string{command}, args...), " ")
}
