package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/config/project"
	"bob/internal/evidence/memory"
	"bob/internal/evidence/verify"
	"bob/internal/job"
	memoryjob "bob/internal/job/memory"
	"bob/internal/job/plan"
	"bob/internal/job/research"
	"bob/internal/job/review"
	verifyjob "bob/internal/job/verify"
)

type planInput struct {
	Idea   string   `json:"idea" jsonschema:"What to build, as text."`
	Out    string   `json:"out,omitempty" jsonschema:"A new file for the board, under the working directory. The default is board.yaml."`
	Memory []string `json:"memory,omitempty" jsonschema:"Corpora of the memory from which the planner and the board may recall."`
}

// authorInput is the part of a tool's input that says which model families wrote the work.
type authorInput struct {
	Authors []string `json:"author_families,omitempty" jsonschema:"The families of the models that wrote it, such as your own. They then may not judge it."`
}

func (a authorInput) families() []string { return verify.Families(strings.Join(a.Authors, ",")) }

type reviewInput struct {
	Range      string `json:"range,omitempty" jsonschema:"BASE..HEAD, or one branch. The default is what HEAD adds to the trunk."`
	Test       string `json:"test,omitempty" jsonschema:"The command that runs the suite. The default is from bob.yaml, or else detected."`
	Setup      string `json:"setup,omitempty" jsonschema:"The command that installs what the suite needs."`
	TestReport string `json:"test_report,omitempty" jsonschema:"The JUnit XML files that test writes."`
	NoAudit    bool   `json:"no_audit,omitempty" jsonschema:"Run only the gates, with no model and at no cost."`
	authorInput
}

type verifyInput struct {
	Claims     []string `json:"claims" jsonschema:"The statements to check, each by itself."`
	Source     string   `json:"source,omitempty" jsonschema:"The source's text. Give this or source_file."`
	SourceFile string   `json:"source_file,omitempty" jsonschema:"A file of text, Markdown, code, HTML or PDF."`
	authorInput
}

type researchInput struct {
	Question   string   `json:"question" jsonschema:"What to find out."`
	Sources    []string `json:"sources,omitempty" jsonschema:"Files and public URLs to read too."`
	Memory     []string `json:"memory,omitempty" jsonschema:"The corpora of the memory to search. The default is all."`
	NoMemory   bool     `json:"no_memory,omitempty" jsonschema:"Search no corpus."`
	NoWeb      bool     `json:"no_web,omitempty" jsonschema:"Send nothing to the search engine."`
	MaxSources count    `json:"max_sources,omitempty" jsonschema:"The most sources to read, besides those given."`
}

type searchInput struct {
	Query   string   `json:"query" jsonschema:"Words to look for. Nothing in them is syntax."`
	Corpora []string `json:"corpora,omitempty" jsonschema:"Names or folders. The default is all, with the notes and lessons."`
	Limit   count    `json:"limit,omitempty" jsonschema:"The most passages to give."`
}

const resumableNote = " It may take minutes. If it is cut short, the same call goes on, and pays for no reply again."

func (s server) addJobTools() {
	addTool(s, tool{name: "plan", title: "Plan a board", effect: mayPay,
		description: "Turn an idea into a board of sprints, which a critic has reviewed, and write it to a file for run. " +
			"An empty folder is first made a git repository. " +
			"The state is planned, failed or waiting." + resumableNote,
	}, planBoard)

	addTool(s, tool{name: "review", title: "Review a branch", effect: mayPay,
		description: "Run bob's gates, in its sandbox, and a critic's audit on committed work. The repository is not changed. " +
			"The work passes if findings and unaudited are both empty. It may take minutes.",
	}, func(ctx context.Context, c call, in reviewInput) (review.Report, error) {
		return review.Run(ctx, c.home, review.Options{Range: in.Range,
			Commands: project.Project{Test: in.Test, Setup: in.Setup, TestReport: in.TestReport},
			Authors:  in.families(), NoAudit: in.NoAudit, Settings: job.Settings{OnEvent: c.event}})
	})

	addTool(s, tool{name: "verify", title: "Check claims against a source", effect: mayPay,
		description: `Have a critic check whether a source entails each claim. ` +
			`Only "supported" passes: it needs a quote that is in the source, and numbers that agree.` + resumableNote,
	}, func(ctx context.Context, c call, in verifyInput) (verifyjob.Report, error) {
		claims, err := in.read(ctx)
		if err != nil {
			return verifyjob.Report{}, err
		}
		return verifyjob.Run(ctx, c.home, verifyjob.Options{Claims: claims, Authors: in.families(), Settings: c.spending()})
	})

	addTool(s, tool{name: "research", title: "Research a question", effect: mayPay, usesMemory: true,
		description: "Answer a question from the memory, the given sources and the web, " +
			"in a report whose every sentence is checked against the source that it cites." + resumableNote,
	}, func(ctx context.Context, c call, in researchInput) (research.Report, error) {
		return research.Run(ctx, c.home, research.Options{Question: in.Question, Sources: in.Sources, Memory: in.Memory,
			NoMemory: in.NoMemory, NoWeb: in.NoWeb,
			FollowUps: research.DefaultFollowUps, MaxSources: cmp.Or(int(in.MaxSources), research.DefaultMaxSources), Settings: c.spending()})
	})

	addTool(s, tool{name: "memory_search", title: "Search the memory", effect: mayPay, usesMemory: true,
		description: "Find passages, the best first, in the folders that the person has added to bob's memory, and in its notes and lessons. " +
			"It brings the index up to date, and costs nothing unless the fleet has a metered embedder.",
	}, func(ctx context.Context, c call, in searchInput) (memoryjob.SearchResult, error) {
		return memoryjob.Search(ctx, c.home, memoryjob.SearchOptions{Query: in.Query, Corpora: in.Corpora,
			Limit: cmp.Or(int(in.Limit), memory.DefaultLimit), Settings: c.spending()})
	})
}

func planBoard(ctx context.Context, c call, in planInput) (plan.Result, error) {
	if in.Out != "" && !filepath.IsLocal(strings.TrimPrefix(in.Out, c.home.WorkDir+"/")) {
		return plan.Result{}, fmt.Errorf("%s is outside %s; give out a name such as night.yaml", in.Out, c.home.WorkDir)
	}
	return plan.Run(ctx, c.home, plan.Options{Idea: in.Idea, Out: in.Out, Memory: in.Memory, Settings: job.Settings{OnEvent: c.event}})
}

func (in verifyInput) read(ctx context.Context) ([]verify.Claim, error) {
	switch {
	case len(in.Claims) == 0:
		return nil, errors.New("claims is empty; give the statements to check")
	case (in.Source == "") == (in.SourceFile == ""):
		return nil, errors.New("give source or source_file, and not both")
	case in.Source != "":
		return verifyjob.NewClaims(ctx, "source", strings.NewReader(in.Source), in.Claims...)
	}
	// Only a regular file is read, because a path such as /dev/stdin would consume the protocol's own input.
	if info, err := os.Stat(in.SourceFile); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no plain file; name one, or give its text as source", in.SourceFile)
	}
	file, err := os.Open(in.SourceFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return verifyjob.NewClaims(ctx, in.SourceFile, file, in.Claims...)
}
