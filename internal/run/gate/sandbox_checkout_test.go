package gate

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

func TestCheckoutFollowsNoLink(t *testing.T) {
	dir := t.TempDir()
	outside := t.TempDir()
	c := sandboxCheckout{&workspace.Checkout{Worktree: &git.Worktree{Dir: dir}}}
	writeFiles(t, dir, map[string]string{"reports/a.xml": "inside"})
	writeFiles(t, outside, map[string]string{"file": "outside"})
	for _, link := range []string{"link.xml", "held.sh"} {
		must(t, os.Symlink(filepath.Join(outside, "file"), filepath.Join(dir, link)))
	}

	if reports, _ := c.ReadReports("link.xml"); len(reports) > 0 {
		t.Errorf("read %q through a link", reports)
	}
	must(t, c.CopyIn("", fstest.MapFS{"held.sh": {Data: []byte("held"), Mode: 0o644}}))
	content, err := os.ReadFile(filepath.Join(outside, "file"))
	must(t, err)
	wantEqual(t, "the file outside", string(content), "outside")

	reports, err := c.ReadReports("reports/*.xml")
	must(t, err)
	wantEqual(t, "the reports", len(reports), 1)
	must(t, c.RemoveReports("reports/*.xml"))
	reports, err = c.ReadReports("reports/*.xml")
	must(t, err)
	wantEqual(t, "the reports after their removal", len(reports), 0)
}
