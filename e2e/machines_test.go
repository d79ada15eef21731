package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/testkit/pg"
	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// share gives the world a Postgres database, and a bare repository as its origin.
func (w *world) share() *pg.Server {
	w.Helper()
	server := pg.Start(w.TB)
	w.env = append(w.env, "BOB_DATABASE_URL="+server.Database())
	w.git("init", "-q", "--bare", w.path("origin.git"))
	w.git("remote", "add", "origin", w.path("origin.git"))
	w.git("push", "-q", "origin", "main")
	return server
}

// machine is another one with the same database and provider. It has its own
// home and key, no checkout, and the models author-NAME and reviewer-NAME.
func (w *world) machine(name string, worker, critic fake.Model) *world {
	w.Helper()
	m := *w
	m.root = w.path(name)
	m.repo = m.path("home")
	m.fleet = maps.Clone(w.fleet)
	w.must(os.MkdirAll(m.repo, 0o755))
	m.env = append(slices.Clip(w.env), "HOME="+m.repo, "BOB_HOME="+m.path("state"), "BOB_FLEET="+m.path("fleet.yaml"), "TEST_KEY="+key+name)
	m.fleet["models"], m.fleet["roles"] = doc{}, doc{"worker": []string{"author-" + name}, "critic": []string{"reviewer-" + name}}
	m.model("author-"+name, "ash", worker)
	m.model("reviewer-"+name, "birch", critic)
	return &m
}

// node starts a machine's node.
func (w *world) node(flags ...string) *process {
	w.Helper()
	return w.start(append([]string{"node", "--name", filepath.Base(w.root)}, flags...)...)
}

// entry is an element of `bob log --json`.
type entry struct {
	At     time.Time
	Sprint string
	Kind   journal.Kind
	Data   struct {
		Node, Call, Trouble string
		Lost                bool
		Message             struct{ Text string }
	}
}

func (w *world) entries(flags ...string) []entry {
	w.Helper()
	return reported[[]entry](w, 0, append([]string{"log"}, flags...)...)
}

// foreignRefs are all the refs outside bob/ in a repository, with their commits.
func (w *world) foreignRefs(dir string) string {
	w.Helper()
	refs := strings.Split(w.git("-C", dir, "for-each-ref", "--format=%(refname) %(objectname)"), "\n")
	return strings.Join(slices.DeleteFunc(refs, func(ref string) bool { return strings.HasPrefix(ref, "refs/heads/bob/") }), "\n")
}

// costOf is what the provider would bill for some calls.
func costOf(calls []fake.Call) (usd float64) {
	for _, c := range calls {
		usd += float64(c.Billed.Prompt)*0.3/1e6 + float64(c.Billed.Completion)*1.2/1e6
	}
	return usd
}
