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
	"bob/internal/report/query"
	"bob/internal/workspace/home"
)

// htmlFlag is the value of --html. The flag may stand alone, or have its file after a space or an equals
// sign.
type htmlFlag struct {
	on   bool
	file string
}

func (f *htmlFlag) Type() string   { return "bool" }
func (f *htmlFlag) String() string { return strconv.FormatBool(f.on) }

func (f *htmlFlag) Set(text string) error {
	if on, err := strconv.ParseBool(text); err == nil {
		f.on = on
	} else {
		f.on = true
		f.file = text
	}
	return nil
}

// splitFile separates the output file from the other arguments. It can, because no run's id has a dot or a
// slash.
func (f *htmlFlag) splitFile(args []string) (rest []string, file string) {
	i := slices.IndexFunc(args, func(arg string) bool { return strings.ContainsAny(arg, "./") })
	if i < 0 && len(args) == 2 {
		i = 1
	}
	if !f.on || f.file != "" || i < 0 {
		return args, f.file
	}
	return slices.Delete(slices.Clone(args), i, i+1), args[i]
}

// exportHTML writes a run's review as one HTML page. If standard output is a terminal, the page goes to a
// file.
func exportHTML(ctx context.Context, h *home.Home, id, file string) error {
	run, err := query.RunPage(ctx, h, id)
	if app.IsUsageError(err) && id != "" && file == "" {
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
		return ignoreBrokenPipe(err)
	}
	return savePage(file, run.Status.ID, page)
}

// savePage writes a page to a file. If that is a folder or empty, the file is named after the run or job.
func savePage(file, id string, page []byte) error {
	if info, err := os.Stat(file); file == "" || err == nil && info.IsDir() {
		file = filepath.Join(file, "bob-"+id+".html")
	}
	if err := os.WriteFile(file, page, 0o644); err != nil {
		return fmt.Errorf("the page was not written: %w", err)
	}
	return show(os.Stderr, "Wrote "+file+"\n")
}
