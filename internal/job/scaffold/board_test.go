package scaffold

import (
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/config/board"
)

const pyproject = `[project]
name = "x"
[project.optional-dependencies]
gpu = ["torch"]
test = [
  "six",
]
[dependency-groups]
dev = ["idna"]
[tool.other]
tests = 1
`

var fillIn = strings.NewReplacer("goal:\n", "goal: x\n", "paths: []", "paths: [x]", "- run:\n", "- run: x\n", "\ntest:\n", "\ntest: by hand\n",
	"\n  # - id", "\n  - id", "\n  #   ", "\n    ")

func TestBoards(t *testing.T) {
	type files map[string]string
	const jest = `{"scripts": {"test": "jest --config ci.js"}}`
	for _, c := range []struct {
		name               string
		files              files
		stack, setup, test string // The board need only contain setup and test.
	}{
		{"go", files{"go.mod": ""}, "Go", "go mod download", "go test -json ./..."},
		{"go workspace", files{"go.work": ""}, "Go", "go mod download", "go test -json work"},
		{"go with tooling", files{"go.mod": "", "package.json": jest}, "Go", "go mod download", "go test"},
		{"cargo", files{"Cargo.toml": "[package]"}, "Cargo", "cargo fetch", "cargo test --no-fail-fast"},
		{"cargo workspace", files{"Cargo.toml": "[workspace]"}, "Cargo", "cargo fetch", "--no-fail-fast --workspace"},
		{"maven", files{"pom.xml": ""}, "Maven", "\nmvn -B", "mvn -B -o test"},
		{"maven wrapper", files{"pom.xml": "", "mvnw": ""}, "Maven", "\nsh mvnw", "sh mvnw"},
		{"requirements", files{"requirements.txt": "", "requirements/dev.txt": ""}, "pytest", "pytest -r requirements.txt -r requirements/dev.txt", "--junitxml"},
		{"pyproject", files{"pyproject.toml": pyproject}, "pytest", "pytest --group dev -e '.[test]'", "--junitxml"},
		{"plain pyproject", files{"pyproject.toml": "[project]\nname = 'x'"}, "pytest", "pytest -e .", "--junitxml"},
		{"uv", files{"pyproject.toml": pyproject, "uv.lock": ""}, "pytest", "uv sync --extra test --group dev\n", "--junitxml"},
		{"only tests", files{"tests/test_x.py": ""}, "pytest", "install -q pytest", "--junitxml"},
		{"jest", files{"package.json": jest, "package-lock.json": ""}, "Jest", "npm ci", "npm test -- --json"},
		{"jest without a lock", files{"package.json": jest}, "Jest", "--no-package-lock", "--outputFile"},
		{"jest by yarn", files{"package.json": jest, "yarn.lock": ""}, "Jest", "yarn install", "yarn test --json"},
		{"jest in a chain", files{"package.json": `{"scripts": {"test": "jest && eslint"}}`}, "Jest", "npm install", "npx jest --json"},
		{"vitest by pnpm", files{"package.json": `{"devDependencies": {"vitest": "3"}}`, "pnpm-lock.yaml": ""}, "Vitest", "pnpm install", "pnpm exec vitest --run"},
		{"the script decides", files{"package.json": `{"packageManager": "pnpm@10", "scripts": {"test": "jest"}, "devDependencies": {"vitest": "3"}}`}, "Jest", "pnpm install", "pnpm run test"},
		{"another runner", files{"package.json": `{"scripts": {"test": "ava"}}`}, "Node", "npm install", "npm test"},
		{"broken package.json", files{"package.json": "{"}, "", "", "by hand"},
		{"nothing", nil, "", "", "by hand"},
	} {
		for saved, encode := range map[string]func(string) string{
			"plain":        func(s string) string { return s },
			"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			t.Run(c.name+"/"+saved, func(t *testing.T) {
				dir := t.TempDir()
				for name, text := range c.files {
					put(t, filepath.Join(dir, name), encode(text))
				}
				written, err := WriteBoard(filepath.Join(dir, "board.yaml"), "", false)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := board.Load(written.Path); err == nil || !strings.Contains(err.Error(), "goal is empty") {
					t.Errorf("the placeholder gave %v", err)
				}
				put(t, written.Path, fillIn.Replace(read(t, written.Path)))
				b, err := board.Load(written.Path)
				if err != nil {
					t.Fatal(err)
				}
				if written.Stack != c.stack || !strings.Contains(b.Setup, c.setup) || !strings.Contains(b.Test, c.test) || len(b.Sprints) != 2 {
					t.Errorf("%s: %+v", written.Stack, b)
				}
				junit := strings.Contains(b.Test, "junit") || c.stack == "Maven" || c.stack == "Jest"
				if junit != (b.TestReport != "") {
					t.Errorf("test %q with the report %q", b.Test, b.TestReport)
				}
			})
		}
	}
}

func TestTheLikeliestRunnerIsDetected(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"package.json": `{"scripts": {"test": "jest"}}`, "pyproject.toml": "", "Cargo.toml": ""} {
		put(t, filepath.Join(dir, name), text)
	}
	if got := detect(dir); got.Name != "Cargo" || !strings.Contains(got.Note, "pytest and Jest") {
		t.Errorf("got %+v", got)
	}
}
