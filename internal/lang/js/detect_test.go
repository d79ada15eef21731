package js

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"bob/internal/lang/spec"
	"bob/internal/lang/spec/spectest"
)

type files = spectest.Files

const (
	jestFlags   = "--ci --json --outputFile=bob-jest.json"
	mochaFlags  = "--forbid-only --reporter xunit --reporter-options output=bob-mocha.xml"
	vitestFlags = `--allowOnly=false --reporter=default --reporter=junit --outputFile.junit="$PWD/bob-vitest.xml"`
	nodeFlags   = "--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=bob-node.xml"
)

// manifest returns a package.json with further fields, and with scripts that are written as "name: text".
func manifest(fields string, scripts ...string) string {
	var entries []string
	for _, script := range scripts {
		name, command, _ := strings.Cut(script, ": ")
		quoted, _ := json.Marshal(command)
		entries = append(entries, `"`+name+`": `+string(quoted))
	}
	if fields != "" {
		fields += ", "
	}
	return `{` + fields + `"scripts": {` + strings.Join(entries, ", ") + `}}`
}

func scripts(list ...string) files { return files{"package.json": manifest("", list...)} }

func detected(t *testing.T, f files) spec.Commands {
	t.Helper()
	c, ok := detect(spectest.Project(f))
	if !ok {
		t.Fatal("nothing was detected")
	}
	return c
}

func TestScripts(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"plain":      {scripts("test: vitest"), []string{"test: npm test -- --run " + vitestFlags}},
		"watching":   {scripts("test: jest --watch -u"), []string{"test: npx jest " + jestFlags}},
		"other name": {scripts(`test: echo "Error: no test specified" && exit 1`, "unit: mocha"), []string{"test: npm run unit -- " + mochaFlags}},
		"jest by its path": {
			scripts("test: NODE_ENV=test node --experimental-vm-modules node_modules/jest/bin/jest.js"), []string{"test: npm test -- " + jestFlags},
		},
		"lint and a wrapper": {
			scripts("test: npm run lint && nyc --reporter=html mocha --bail 'test/**/*.js'", "lint: eslint lib"),
			[]string{"test: npx nyc --reporter=html mocha 'test/**/*.js' " + mochaFlags, "lint: npm run lint"},
		},
		"a wrapper around a script": {
			scripts("test: cross-env A=1 c8 npm run unit -- -x", "unit: node --test test/a.js"),
			[]string{"test: npx cross-env A=1 c8 node " + nodeFlags + " --test test/a.js -x"},
		},
		"hooks": {
			scripts("pretest: tsc --noEmit", "test: jest", "posttest: prettier --check src && cat lcov.info | coveralls"),
			[]string{
				"test: npx jest " + jestFlags, "format: npx prettier --write src", "tsc: npm run pretest", "prettier: npx prettier --check src",
			},
		},
		"rewriting is no check": {
			scripts("test: npm run format && jest", "format: prettier . -w && xo --fix", "lint:fix: eslint --fix .", "lint: eslint ."),
			[]string{"test: npx jest " + jestFlags, "format: npm run format", "lint: npm run lint", "xo: npx xo"},
		},
		"variants of a check": {
			scripts("test: jest", "lint: run-p lint:*", "lint:js: eslint .", "lint:js:ci: eslint -f junit .", "check-spelling: cspell .",
				"types:watch: tsc --noEmit --watch", "precommit: lint-staged"),
			[]string{"test: npm test -- " + jestFlags, "lint:js: npm run lint:js", "check-spelling: npm run check-spelling"},
		},
		"two runs": {
			scripts("test: run-s test:*", "test:unit: jest unit", "test:api: jest api", "test:old: tape old.js", "test:e2e: playwright test"),
			[]string{
				"test: status=0",
				"npm run test:unit -- --ci --json --outputFile=bob-jest-1.json --passWithNoTests || status=1",
				"npm run test:api -- --ci --json --outputFile=bob-jest-2.json --passWithNoTests || status=1",
				"exit $status",
				"test:old: npm run test:old",
			},
		},
		"steps around the runner": {
			scripts("test: tsc && nyc mocha && nyc check-coverage"),
			[]string{
				"test: status=0", "npx tsc || exit 1", "npx nyc mocha " + mochaFlags + " || status=1", "npx nyc check-coverage || exit 2", "exit $status",
			},
		},
		"a build of several steps": {
			scripts("test: npm run build && jest", "build: rimraf dist && tsc"), []string{"test: npm run build && npx jest " + jestFlags},
		},
		"scripts by a pattern": {
			scripts("test: pnpm run /^test:/", "test:lint: eslint .", "test:unit: jest"),
			[]string{"test: npm run test:unit -- " + jestFlags, "test:lint: npm run test:lint"},
		},
		"names that only look like checks": {
			scripts("test: jest", "db:types: kysely-codegen", "lint:inspect: config-inspector", "check-updates: ncu", "types: tsc -w"),
			[]string{"test: npm test -- " + jestFlags},
		},
		"react-scripts":           {scripts("test: react-scripts test"), []string{"test: npm test -- " + jestFlags + " --watchAll=false"}},
		"a pipe hides no failure": {scripts("test: mocha | tee log"), []string{"test: npx mocha " + mochaFlags}},
		"an unknown runner":       {scripts("test: xo && ava"), []string{"test: npx -c ava", "xo: npx xo"}},
		"shell logic":             {scripts("test: if true; then jest; fi"), []string{"test: npm test"}},
		"a loop of scripts":       {scripts("test: npm run a && jest", "a: npm run a"), []string{"test: npx jest " + jestFlags}},
		"a file of node tests": {
			files{"package.json": manifest("", "test: node test.js"), "test.js": "import test from 'node:test'"},
			[]string{"test: node " + nodeFlags + " test.js"},
		},
		"tests of built code": {
			files{
				"package.json": manifest(`"main": "dist/a.js"`, "build: tsup", "test: mocha", "size: size-limit"),
				"test/a.js":    "require('..')", "dist/a.js": "", ".gitignore": "/dist\n",
			},
			[]string{"test: npm run build && npm test -- " + mochaFlags, "size: npm run build && npm run size"},
		},
		"tests of sources": {
			files{"package.json": manifest("", "build: tsup", "test: mocha"), "test/a.js": "require('../lib/a')", "lib/a.js": ""},
			[]string{"test: npm test -- " + mochaFlags},
		},
		"only dependencies": {
			files{"package.json": `{"devDependencies": {"vitest": "3", "prettier": "3"}}`, ".prettierrc": ""},
			[]string{"test: npx vitest --run " + vitestFlags, "format: npx prettier --write ."},
		},
		"only checks": {scripts("test: eslint ."), []string{"test: ", "eslint: npm test"}},
	} {
		t.Run(name, func(t *testing.T) { spectest.Expect(t, detected(t, c.files), c.want...) })
	}
}

func TestWorkspaces(t *testing.T) {
	const listed = `"workspaces": ["packages/*", "!packages/old"]`
	with := func(top, a, b string, more files) files {
		f := files{"package.json": top, "packages/a/package.json": a, "packages/b/package.json": b}
		f["packages/old/package.json"] = manifest("", "test: mocha")
		for name, content := range more {
			f[name] = content
		}
		return f
	}
	pnpm := files{"pnpm-workspace.yaml": "packages:\n  - packages/*\n  - '!packages/old'\n"}
	jest := manifest("", "test: jest", "lint: eslint .")
	for name, c := range map[string]struct {
		files  files
		report string
		want   []string
	}{
		"no script at the top": {
			with(manifest(listed), jest, jest, nil), "**/bob-jest.json",
			[]string{"test: npm run test --workspaces --if-present -- " + jestFlags, "lint: npm run lint --workspaces --if-present"},
		},
		"one run at the top": {
			with(manifest(listed, "test: jest", "lint: eslint ."), jest, jest, nil), "bob-jest.json",
			[]string{"test: npm test -- " + jestFlags, "lint: npm run lint"},
		},
		"turbo and a member that is imported as built": {
			with(manifest("", "test: turbo run test", "build: turbo run build", "lint: turbo run lint"),
				manifest(`"name": "a", "main": "./dist/a.js"`, "test: jest", "build: tsc", "lint: eslint ."),
				manifest(`"dependencies": {"a": "workspace:*"}`, "test: jest"), pnpm),
			"**/bob-jest.json",
			[]string{"test: pnpm run build && pnpm -r --no-bail run test " + jestFlags, "lint: pnpm run lint"},
		},
		"an application is not built": {
			with(manifest(listed, "build: turbo build"),
				manifest(`"name": "a", "exports": {".": "./dist/a.js"}`, "build: tsc"),
				manifest(`"dependencies": {"a": "*"}`, "test: jest", "build: next build"), nil),
			"**/bob-jest.json",
			[]string{"test: (cd packages/a && npm run build) && npm run test --workspaces --if-present -- " + jestFlags},
		},
		"different runners": {
			with(manifest("", "test: pnpm -r test"), manifest("", "test: mocha"), manifest("", "test: ava", "lint: eslint --fix ."), pnpm),
			"packages/a/bob-mocha.xml",
			[]string{
				"test: (cd packages/a && pnpm run test " + mochaFlags + ")",
				"b:test: (cd packages/b && pnpm run test)", "b:eslint: (cd packages/b && pnpm exec eslint .)",
			},
		},
		"a filter": {
			with(manifest(listed, "test: yarn workspace a test"), manifest(`"name": "a"`, "test: jest"), manifest("", "test: jest"), files{"yarn.lock": ""}),
			"packages/a/bob-jest.json", []string{"test: (cd packages/a && yarn test " + jestFlags + ")"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := detected(t, c.files)
			spectest.Expect(t, got, c.want...)
			if got.Report != c.report || got.IsSeparate("packages/a") {
				t.Errorf("the report is %s, and IsSeparate gives %v", got.Report, got.IsSeparate("packages/a"))
			}
		})
	}
}

func TestAPackageOutsideTheWorkspaceIsSeparate(t *testing.T) {
	f := scripts("test: jest && cd client && npm test")
	f["client/package.json"] = manifest("", "test: vitest")
	f["test/fixture/package.json"] = "{}"
	c := detected(t, f)
	spectest.Expect(t, c, "test: npx jest "+jestFlags)
	if !c.IsSeparate("client") || c.IsSeparate("test/fixture") {
		t.Error("only the client is separate")
	}
}

func TestManagers(t *testing.T) {
	for _, c := range []struct{ declared, lock, content, want string }{
		{"", "", "", "npm install --no-package-lock"},
		{"", "package-lock.json", "", "npm ci || npm install"},
		{"", "pnpm-lock.yaml", "lockfileVersion: '6.0'", "npm install -g pnpm@8\npnpm install --frozen-lockfile ||"},
		{"", "pnpm-lock.yaml", "lockfileVersion: '9.0'", "npm install -g pnpm@10\n"},
		{"pnpm@9.1.0+sha512.abc", "package-lock.json", "", "'^9.1.0' || npm install -g pnpm@9.1.0\n"},
		{"pnpm@9; reboot", "", "", "npm install -g pnpm@9\n"},
		{"", "yarn.lock", "# yarn lockfile v1", "yarn@1\nyarn install --frozen-lockfile ||"},
		{"", "yarn.lock", "__metadata:\n  version: 6", "@yarnpkg/cli-dist@3\nyarn install --immutable ||"},
		{"yarn@4.5.3", "yarn.lock", "", "@yarnpkg/cli-dist@4.5.3\n"},
		{"yarn@4.5.3", ".yarnrc.yml", "yarnPath: .yarn/releases/yarn.cjs", "command -v yarn || npm install -g yarn@1\n"},
		{"", "bun.lock", "", "npm install -g bun\nbun install --frozen-lockfile ||"},
	} {
		f := files{"package.json": manifest(`"packageManager": "`+c.declared+`"`, "test: jest")}
		if c.lock != "" {
			f[c.lock] = c.content
		}
		if setup := strings.Join(detected(t, f).Setup, "\n"); !strings.Contains(setup, c.want) {
			t.Errorf("%+v: got %s", c, setup)
		}
	}
}

func TestNamesStayTextInCommands(t *testing.T) {
	const odd = "a b;$(c)"
	c := detected(t, files{
		"package.json":        manifest(`"workspaces": ["*"]`, "lint:"+odd+": eslint ."),
		odd + "/package.json": manifest("", "test: mocha --bail"),
	})
	spectest.Expect(t, c, "test: (cd 'a b;$(c)' && npx mocha "+mochaFlags+")", "lint:a-b-c-: npm run 'lint:a b;$(c)'")
}

func TestUnwrap(t *testing.T) {
	for command, want := range map[string]string{
		"npx --yes eslint .": "eslint .", "pnpm exec tsc": "tsc", "yarn prettier -c .": "prettier -c .", "./node_modules/.bin/xo": "xo",
		"yarn lint": "", "npx": "", "make": "",
	} {
		s, ok := unwrap(spec.Step{Args: strings.Fields(command)})
		if ok != (want != "") || ok && !slices.Equal(s.Args, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", command, s.Args, ok)
		}
	}
}

func FuzzScripts(f *testing.F) {
	for _, seed := range []string{
		"A=1", "> x", "npm", "npx", "yarn exec", "cd ..&&jest", "export", "c8 | x", "run-s '['", "turbo", `jest "`, "pnpm -r", "#", "node --run",
		"pnpm -r missing", "eslint --fix && test",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		c, _ := detect(spectest.Project(scripts("test: "+script, "lint: "+script, "format: "+script)))
		for _, check := range c.Checks {
			if check.Name == "" || check.Run == "" {
				t.Errorf("got %+v", check)
			}
		}
	})
}
