package board

import "testing"

func TestSprintNames(t *testing.T) {
	for file, patterns := range map[string]map[string]bool{
		".github/workflows/ci.yml": {"**": false, ".": false, "**/*.yml": false, ".*/**": false, ".github": true, ".github/**": true},
		"web/tsconfig.app.json": {
			"web": false, "web/**": false, "web/*.json": false, "web/tsconfig*.json": true, "**/tsconfig.app.json": true,
			"web/{package,tsconfig.app}.json": true, "api/tsconfig.app.json": false,
		},
		"ruff/ruff.toml": {"ruff/**": false, "ruff/ruff.toml": true},
	} {
		for pattern, want := range patterns {
			if got := (Board{}).SprintNames(Sprint{Paths: []string{pattern}}, file); got != want {
				t.Errorf("%s names %s: %v, want %v", pattern, file, got, want)
			}
		}
	}
}
