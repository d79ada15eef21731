package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/term"

	"bob/internal/app"
	"bob/internal/app/web"
)

// pageFlag is --html, which may be bare, or have its file after a space or an equals sign.
type pageFlag struct {
	on   bool
	file string
}

func (f *pageFlag) Type() string   { return "bool" }
func (f *pageFlag) String() string { return strconv.FormatBool(f.on) }

func (f *pageFlag) Set(text string) error {
	if on, err := strconv.ParseBool(text); err == nil {
		f.on = on
	} else {
		f.on = true
		f.file = text
	}
	return nil
}

// cut takes the file from among the arguments. No run's id has a dot or a slash.
func (f *pageFlag) cut(args []string) (rest []string, file string) {
	i := slices.IndexFunc(args, func(arg string) bool { return strings.ContainsAny(arg, "./") })
	if i < 0 && len(args) == 2 {
		i = 1
	}
	if !f.on || f.file != "" || i < 0 {
		return args, f.file
	}
	return slices.Delete(slices.Clone(args), i, i+1), args[i]
}

// export writes a run's review as a page. A terminal gets the name of a file instead.
func export(ctx context.Context, a *app.App, id, file string) error {
	run, err := a.View(ctx, id)
	if app.IsMisuse(err) && id != "" && file == "" {
		return fmt.Errorf("%w. If that is a file to write, say --html=%s", err, id)
	} else if err != nil {
		return err
	}
	page, err := web.Export(ctx, run)
	switch {
	case err != nil:
		return err
	case file == "" && !term.IsTerminal(os.Stdout.Fd()):
		_, err := os.Stdout.Write(page)
		return quietPipe(err)
	}
	return savePage(file, run.Status.ID, page)
}

// savePage writes to a file, or in a folder to one that is named after a run or a job.
func savePage(file, id string, page []byte) error {
	if info, err := os.Stat(file); file == "" || err == nil && info.IsDir() {
		file = filepath.Join(file, "bob-"+id+".html")
	}
	if err := os.WriteFile(file, page, 0o644); err != nil {
		return fmt.Errorf("the page was not written: %w", err)
	}
	return show(os.Stderr, "Wrote "+file+"\n")
}
