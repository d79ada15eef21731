// Package home is bob's state folder, BOB_HOME. It opens the journal, names the folders inside, finds a run by its id,
// and makes sure that only one process works on a run or a job.
//
// Start with [Open] in home.go. lock.go has the locks of one machine, and claim.go adds the lease among several.
package home

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bob/internal/base/usage"
	"bob/internal/record/db"
	"bob/internal/record/journal"
)

// Config says where a command works, where it keeps its state, and who gave it.
type Config struct {
	// WorkDir is the working directory, which is usually in the user's repository.
	WorkDir string
	// Root is the path of BOB_HOME.
	Root string
	// Fleet is the path of the fleet file, if the user named one.
	Fleet string
	// Actor says whether the user or another agent gave the command.
	Actor journal.Actor
	// Database is the Postgres URL of the journal. If it is empty, the journal is a file under Root.
	Database string
}

// ConfigFromEnv returns the configuration that the working directory and the environment describe.
func ConfigFromEnv() (Config, error) {
	database := strings.TrimSpace(os.Getenv("BOB_DATABASE_URL"))
	if database != "" && !db.IsPostgresURL(database) {
		return Config{}, usage.Error("BOB_DATABASE_URL must look like postgres://USER@HOST/DATABASE; unset it to keep the journal in BOB_HOME")
	}
	workDir, err := os.Getwd()
	if err != nil {
		return Config{}, err
	}
	root := os.Getenv("BOB_HOME")
	if root == "" {
		root, err = xdgDir("XDG_STATE_HOME", ".local/state", "BOB_HOME")
		if err != nil {
			return Config{}, err
		}
	}
	root, err = filepath.Abs(root)
	return Config{WorkDir: workDir, Root: root, Fleet: os.Getenv("BOB_FLEET"), Database: database}, err
}

// FleetPath returns the path of the fleet file that the user named, or else of the default one.
func (c Config) FleetPath() (string, error) {
	if c.Fleet != "" {
		return c.Fleet, nil
	}
	dir, err := xdgDir("XDG_CONFIG_HOME", ".config", "BOB_FLEET")
	return filepath.Join(dir, "fleet.yaml"), err
}

// xdgDir returns bob's folder under an XDG variable, or under its default in the user's home folder.
// override names the variable that the error suggests when there is no home folder.
func xdgDir(variable, underHome, override string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "bob"), nil
	}
	userHome, err := os.UserHomeDir()
	if err != nil {
		return "", usage.Errorf("%v; set it, or %s", err, override)
	}
	return filepath.Join(userHome, underHome, "bob"), nil
}

// RunDir returns the folder of a run's clone, lanes and caches.
func (c Config) RunDir(run string) string { return filepath.Join(c.Root, "runs", run) }

// CacheDir returns the folder of the snapshots that speed up a run's status.
func (c Config) CacheDir(run string) string { return filepath.Join(c.Root, "cache", run) }

// ScreenDir returns the folder of the screenshots of a run or a screen task.
func (c Config) ScreenDir(id string) string { return filepath.Join(c.Root, "screens", id) }

// NodeDir returns the folder of the clones of a node.
func (c Config) NodeDir(name string) string { return filepath.Join(c.Root, "nodes", name) }

// Home is an open state folder.
type Home struct {
	Config
	Journal *journal.Journal
}

// Open opens the state folder and its journal, and creates them if they do not exist.
func Open(ctx context.Context, c Config) (*Home, error) {
	if err := os.MkdirAll(filepath.Join(c.Root, "locks"), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set BOB_HOME to a folder that bob may write", err)
	}
	j, err := journal.Open(ctx, cmp.Or(c.Database, filepath.Join(c.Root, "journal.db")))
	if err != nil && c.Database != "" {
		const advice = "Check the user, password and database in BOB_DATABASE_URL, " +
			"where signs such as # and / are written %23 and %2F, and that the server is up"
		return nil, fmt.Errorf("%w\n%s", err, advice)
	}
	if err != nil {
		return nil, err
	}
	return &Home{Config: c, Journal: j}, nil
}

// Close closes the journal.
func (h *Home) Close() error { return h.Journal.Close() }

// NewID returns a new id, which sorts by the time of its creation.
func NewID() string { return time.Now().Format("20060102-1504-") + strings.ToLower(rand.Text()[:4]) }
