package preflight

import (
	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen"
	"bob/internal/evidence/screen/vision"
	"bob/internal/record/journal"
)

// ScreenDeps returns what a screen task needs: the folder for its screenshots, and the fleet's vision models if it has any.
func ScreenDeps(f *fleet.Fleet, models llm.Model, log journal.Log, folder string) screen.Deps {
	deps := screen.Deps{Folder: folder}
	if len(f.Roles[llm.Vision]) > 0 {
		deps.Vision = new(vision.New(f, models, log, ""))
	}
	return deps
}
