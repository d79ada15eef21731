package research

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"bob/internal/evidence/numbers"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Report is the answer to a question. Only Unverified holds a sentence that is not verified.
type Report struct {
	ID       string    `json:"research"`
	Question string    `json:"question"`
	Date     time.Time `json:"date"`
	Verified int       `json:"verified"` // sentences

	Summary       []Sentence     `json:"summary"`
	Sections      []Section      `json:"sections"`
	Disagreements []Disagreement `json:"disagreements"`
	Unverified    []Sentence     `json:"unverified"`
	Open          []string       `json:"open_questions"` // the writer's; nobody checks a question
	Sources       []Source       `json:"sources"`
	Queries       []string       `json:"queries"`
	Warnings      []string       `json:"warnings"`

	Interrupted string `json:"interrupted,omitempty"`
	receipts.Bill
	Folder string `json:"folder,omitempty"` // of its files, which do not name it
	Paused bool   `json:"-"`                // it was stopped, or its budget is spent

	corpora []string // folders
}

// Sentence is a statement, with the number of its source and the verdict on it.
type Sentence struct {
	cited
	verify.Judgement
	Authors  []string           `json:"authors"` // families
	Critics  []journal.ModelRef `json:"critics"`
	Was      *Earlier           `json:"was,omitempty"`
	Disputed bool               `json:"disputed,omitempty"`
}

// Earlier is a sentence as it was before its repair, and why that failed.
type Earlier struct {
	cited
	Reason string `json:"reason"`
}

// Verified reports whether the sentence's source supports it.
func (s Sentence) Verified() bool { return s.Outcome == verify.Supported }

// Section answers one sub-question.
type Section struct {
	Heading   string     `json:"heading"`
	Sentences []Sentence `json:"sentences"`
}

// Disagreement is what some sources say, and what others say against it.
type Disagreement struct {
	One   []Sentence `json:"one"`
	Other []Sentence `json:"other"`
}

// Source is a file or a page that the research came upon.
type Source struct {
	N        int       `json:"n"`
	Origin   string    `json:"origin"`
	Title    string    `json:"title"`
	At       time.Time `json:"retrieved"`
	Snapshot string    `json:"snapshot,omitempty"` // its text, as a path from the report's folder
	SHA256   string    `json:"sha256,omitempty"`   // of that file
	Received string    `json:"received_sha256,omitempty"`
	Cited    bool      `json:"cited"` // by a verified sentence
	Partial  bool      `json:"read_in_part,omitempty"`
	Unused   string    `json:"set_aside,omitempty"`

	text string
}

func (s Source) local() bool { return filepath.IsAbs(s.Origin) }

// private is true of a file that a report has no cause to show to others.
func (s Source) private() bool { return s.local() && !s.Cited }

// report sorts a draft's sentences by their verdicts.
func (r *Researcher) report(d draft) Report {
	rep := Report{corpora: r.Corpora, ID: r.Log.Run, Question: r.Question, Date: time.Now().UTC().Truncate(time.Second), Sections: []Section{}, Disagreements: []Disagreement{},
		Unverified: []Sentence{}, Open: []string{}, Sources: []Source{}, Queries: append([]string{}, r.queries...), Warnings: append([]string{}, union(r.warnings)...)}
	d.disputes = slices.DeleteFunc(d.disputes, func(sides [2][]*Sentence) bool { return !opposed(verified(sides[0]), verified(sides[1])) })
	for _, sides := range d.disputes {
		for _, s := range slices.Concat(sides[0], sides[1]) {
			s.Disputed = s.Verified()
		}
		rep.Disagreements = append(rep.Disagreements, Disagreement{verified(sides[0]), verified(sides[1])})
	}
	rep.Summary = verified(d.summary)
	for _, s := range d.sections {
		if stand := verified(s.sentences); len(stand) > 0 {
			if !onlyAsks(s.heading, r.Question, stand) {
				s.heading = fmt.Sprint("Findings, part ", len(rep.Sections)+1)
			}
			rep.Sections = append(rep.Sections, Section{s.heading, stand})
		}
	}
	for _, s := range d.all {
		if !s.Verified() {
			rep.Unverified = append(rep.Unverified, *s)
		}
	}
	shown := rep.shown()
	rep.Verified = len(shown)
	for _, question := range d.open {
		if onlyAsks(question, r.Question, shown) {
			rep.Open = append(rep.Open, question)
		}
	}
	if !d.compared && rep.Verified > 0 {
		rep.Warnings = append(rep.Warnings, "the sources were not compared, so a disagreement among them may be missing")
	}
	for _, s := range r.sources {
		listed := Source{N: s.n, Origin: s.Origin, Title: s.Title, At: s.At, Received: s.Received, Partial: s.partlyRead(), Unused: s.unused, text: s.Text,
			Cited: slices.ContainsFunc(shown, func(by Sentence) bool { return by.Source == s.n })}
		if s.Text != "" {
			listed.Snapshot = fmt.Sprintf("%s/%d.txt", SnapshotFolder, s.n)
			listed.SHA256 = digest(s.Text)
		}
		rep.Sources = append(rep.Sources, listed)
	}
	return rep
}

func verified(some []*Sentence) []Sentence {
	stand := []Sentence{}
	for _, s := range some {
		if s.Verified() && !slices.ContainsFunc(stand, s.is) {
			stand = append(stand, *s)
		}
	}
	return stand
}

func (s Sentence) is(other Sentence) bool { return s.cited == other.cited }

// opposed reports whether two sides stand, share no sentence, and are not all of one source.
func opposed(one, other []Sentence) bool {
	return len(one) > 0 && len(other) > 0 && !slices.ContainsFunc(one, func(s Sentence) bool { return slices.ContainsFunc(other, s.is) }) &&
		slices.ContainsFunc(slices.Concat(one, other), func(s Sentence) bool { return s.Source != one[0].Source })
}

// shown is the verified sentences, each once, in the order of the report.
func (r Report) shown() (all []Sentence) {
	groups := [][]Sentence{r.Summary}
	for _, s := range r.Sections {
		groups = append(groups, s.Sentences)
	}
	for _, d := range r.Disagreements {
		groups = append(groups, d.One, d.Other)
	}
	for _, s := range slices.Concat(groups...) {
		if !slices.ContainsFunc(all, s.is) {
			all = append(all, s)
		}
	}
	return all
}

var (
	oneQuestion = regexp.MustCompile(`^[^!?。]+[?？؟]$`)
	fullStop    = regexp.MustCompile(`(\pL{3}|\pN)[.:;] `)
	figure      = regexp.MustCompile(`\pN+([.,]\pN+)*`)
)

// onlyAsks keeps a statement, or a figure, from slipping into text that is not checked.
func onlyAsks(text, question string, stand []Sentence) bool {
	known := []string{question}
	for _, s := range stand {
		known = append(known, s.Text)
	}
	figures := figure.FindAllString(strings.Join(known, " "), -1)
	return oneQuestion.MatchString(text) && !fullStop.MatchString(text) && !numbers.HasNewNumber(text, strings.Join(known, "\n")) &&
		!slices.ContainsFunc(figure.FindAllString(text, -1), func(f string) bool { return !slices.Contains(figures, f) })
}
