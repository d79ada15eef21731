package measure

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/job/measure/claims"
	"bob/internal/workspace/home"
)

const defaultClaimCount = 200

// RunClaims measures how well models verify claims.
func RunClaims(ctx context.Context, h *home.Home, o Options) (Report, error) {
	r := Report{Subject: Claims, Seed: o.Seed, Synthetic: o.Set == ""}
	f, err := h.LoadFleet()
	if err != nil {
		return r, err
	}
	set, name, err := loadClaimSet(ctx, o)
	if err != nil {
		return r, err
	}
	r.Set = name
	if len(o.Docs) > 0 {
		r.Warnings = []string{"The true claims are your own sentences, word for word, so matching text is enough to do well here. " +
			"The built-in set rewords them."}
	}
	var key []string
	for _, claim := range set {
		key = append(key, claim.Text, claim.Source.Text)
	}
	return runCriticJob(ctx, h, f, o, r, key, func(ctx context.Context, runner Runner) ([]Item, error) { return runner.Claims(ctx, set) })
}

// loadClaimSet returns the claims to measure on, and a name for them.
func loadClaimSet(ctx context.Context, o Options) (set []Labelled, name string, err error) {
	limit := cmp.Or(o.Items, defaultClaimCount)
	switch {
	case o.Set != "":
		file, err := os.Open(o.Set)
		if err != nil {
			return nil, "", usage.Errorf("%v; name a JSON Lines or CSV file of labelled claims", err)
		}
		defer file.Close()
		rows, err := verify.ReadBatch(ctx, o.Set, file, CheckLabel)
		if err != nil {
			return nil, "", err
		}
		set = FromRows(rows, o.Seed)
		name = filepath.Base(o.Set)
		limit = cmp.Or(o.Items, len(rows))
	case len(o.Docs) > 0:
		docs, err := readUserDocuments(ctx, o.Docs)
		if err != nil {
			return nil, "", usage.Error(err.Error())
		}
		set = FromGenerated(claims.FromDocuments(docs, o.Seed))
		name = text.List(o.Docs, 3)
		if !slices.ContainsFunc(set, func(c Labelled) bool { return !c.Sound }) {
			return nil, "", usage.Errorf("no claim could be planted in %s; give documents with whole English sentences that state facts", name)
		}
	default:
		set = FromGenerated(claims.BuiltIn(o.Seed))
		name = "the built-in set"
	}
	return set[:min(len(set), limit)], name, nil
}

// readUserDocuments reads each file that is named, and from each folder those documents that can be read.
func readUserDocuments(ctx context.Context, paths []string) (docs []claims.Document, err error) {
	size := 0
	for _, given := range paths {
		root, err := filepath.EvalSymlinks(given)
		if err != nil {
			return nil, err
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			named := path == root
			switch {
			case err != nil:
				return err
			case entry.IsDir() && !named && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.IsDir() || !named && !isProseFile(entry):
				return nil
			}
			doc, err := document.Open(ctx, path)
			size += len(doc.Text)
			switch {
			case size > document.MaxBytes:
				return fmt.Errorf("the documents hold over %d MiB of text; name fewer", document.MaxBytes>>20)
			case err == nil:
				docs = append(docs, claims.Document{Name: path, Text: doc.Text})
			case named:
				return err
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return docs, nil
}

func isProseFile(entry fs.DirEntry) bool {
	extensions := []string{".md", ".markdown", ".txt", ".rst", ".html", ".htm", ".pdf"}
	return entry.Type().IsRegular() && slices.Contains(extensions, strings.ToLower(filepath.Ext(entry.Name())))
}
