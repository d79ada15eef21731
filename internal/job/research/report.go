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
	// Verified counts the verified sentences.
	Verified int `json:"verified"`

	Summary       []Sentence     `json:"summary"`
	Sections      []Section      `json:"sections"`
	Disagreements []Disagreement `json:"disagreements"`
	Unverified    []Sentence     `json:"unverified"`
	// Open lists the questions that the writer says are unanswered. No critic checks them.
	Open     []string `json:"open_questions"`
	Sources  []Source `json:"sources"`
	Queries  []string `json:"queries"`
	Warnings []string `json:"warnings"`

	Interrupted string `json:"interrupted,omitempty"`
	receipts.Bill
	// Folder is where the report's files are. It is empty in the files themselves.
	Folder string `json:"folder,omitempty"`
	// Paused is set if the job was stopped, or its budget is spent.
	Paused bool `json:"-"`

	// corpora lists the folders of the corpora that were searched.
	corpora []string
}

// Sentence is a statement, with the number of its source and the verdict on it.
type Sentence struct {
	citedText
	verify.Judgement
	Authors  []string           `json:"authors"` // model families
	Critics  []journal.ModelRef `json:"critics"`
	Was      *OriginalSentence  `json:"was,omitempty"`
	Disputed bool               `json:"disputed,omitempty"`
}

// OriginalSentence is a sentence as it was before its repair, with the reason why it failed.
type OriginalSentence struct {
	citedText
	Reason string `json:"reason"`
}

// Verified reports whether the sentence's source supports it.
func (s Sentence) Verified() bool { return s.Outcome == verify.Supported }

// Section answers one sub-question.
type Section struct {
	Heading   string     `json:"heading"`
	Sentences []Sentence `json:"sentences"`
}

// Disagreement holds verified sentences from different sources that contradict each other.
type Disagreement struct {
	One   []Sentence `json:"one"`
	Other []Sentence `json:"other"`
}

// Source is a file or a page that the research found or was given.
type Source struct {
	N      int       `json:"n"`
	Origin string    `json:"origin"`
	Title  string    `json:"title"`
	At     time.Time `json:"retrieved"`
	// Snapshot is the path of the saved text, relative to the report's folder.
	Snapshot string `json:"snapshot,omitempty"`
	// SHA256 is the digest of the snapshot, and Received that of a page as the server sent it.
	SHA256   string `json:"sha256,omitempty"`
	Received string `json:"received_sha256,omitempty"`
	// Cited is set if a verified sentence cites the source.
	Cited   bool   `json:"cited"`
	Partial bool   `json:"read_in_part,omitempty"`
	Unused  string `json:"set_aside,omitempty"`

	text string
}

func (s Source) isLocal() bool { return filepath.IsAbs(s.Origin) }

// isPrivate reports whether the source is a local file that is not cited, which an exported report must not
// reveal.
func (s Source) isPrivate() bool { return s.isLocal() && !s.Cited }

// report builds the report from a draft, and separates the verified sentences from the others.
func (r *Researcher) report(d draft) Report {
	rep := Report{
		ID:            r.Log.Run,
		Question:      r.Question,
		Date:          time.Now().UTC().Truncate(time.Second),
		Sections:      []Section{},
		Disagreements: []Disagreement{},
		Unverified:    []Sentence{},
		Open:          []string{},
		Sources:       []Source{},
		Queries:       append([]string{}, r.queries...),
		Warnings:      append([]string{}, union(r.warnings)...),
		corpora:       r.Corpora,
	}
	d.disagreements = slices.DeleteFunc(d.disagreements, func(sides [2][]*Sentence) bool {
		return !isDisagreement(verifiedOnly(sides[0]), verifiedOnly(sides[1]))
	})
	for _, sides := range d.disagreements {
		for _, s := range slices.Concat(sides[0], sides[1]) {
			s.Disputed = s.Verified()
		}
		rep.Disagreements = append(rep.Disagreements, Disagreement{verifiedOnly(sides[0]), verifiedOnly(sides[1])})
	}
	rep.Summary = verifiedOnly(d.summary)
	for _, s := range d.sections {
		if verified := verifiedOnly(s.sentences); len(verified) > 0 {
			if !isPlainQuestion(s.heading, r.Question, verified) {
				s.heading = fmt.Sprint("Findings, part ", len(rep.Sections)+1)
			}
			rep.Sections = append(rep.Sections, Section{s.heading, verified})
		}
	}
	for _, s := range d.all {
		if !s.Verified() {
			rep.Unverified = append(rep.Unverified, *s)
		}
	}
	shown := rep.verifiedSentences()
	rep.Verified = len(shown)
	for _, question := range d.open {
		if isPlainQuestion(question, r.Question, shown) {
			rep.Open = append(rep.Open, question)
		}
	}
	if !d.compared && rep.Verified > 0 {
		rep.Warnings = append(rep.Warnings, "the sources were not compared, so a disagreement among them may be missing")
	}
	for _, s := range r.sources {
		listed := Source{
			N:        s.n,
			Origin:   s.Origin,
			Title:    s.Title,
			At:       s.At,
			Received: s.Received,
			Cited:    slices.ContainsFunc(shown, func(sentence Sentence) bool { return sentence.Source == s.n }),
			Partial:  s.partlyRead(),
			Unused:   s.setAside,
			text:     s.Text,
		}
		if s.Text != "" {
			listed.Snapshot = fmt.Sprintf("%s/%d.txt", SnapshotFolder, s.n)
			listed.SHA256 = digest(s.Text)
		}
		rep.Sources = append(rep.Sources, listed)
	}
	return rep
}

func verifiedOnly(sentences []*Sentence) []Sentence {
	verified := []Sentence{}
	for _, s := range sentences {
		if s.Verified() && !slices.ContainsFunc(verified, s.sameAs) {
			verified = append(verified, *s)
		}
	}
	return verified
}

func (s Sentence) sameAs(other Sentence) bool { return s.citedText == other.citedText }

// isDisagreement reports whether two sides form a disagreement: neither is empty, they share no sentence, and they cite more than one source.
func isDisagreement(one, other []Sentence) bool {
	if len(one) == 0 || len(other) == 0 {
		return false
	}
	overlap := slices.ContainsFunc(one, func(s Sentence) bool { return slices.ContainsFunc(other, s.sameAs) })
	severalSources := slices.ContainsFunc(slices.Concat(one, other), func(s Sentence) bool { return s.Source != one[0].Source })
	return !overlap && severalSources
}

// verifiedSentences returns each verified sentence once, in the order of the report.
func (r Report) verifiedSentences() (all []Sentence) {
	groups := [][]Sentence{r.Summary}
	for _, s := range r.Sections {
		groups = append(groups, s.Sentences)
	}
	for _, d := range r.Disagreements {
		groups = append(groups, d.One, d.Other)
	}
	for _, s := range slices.Concat(groups...) {
		if !slices.ContainsFunc(all, s.sameAs) {
			all = append(all, s)
		}
	}
	return all
}

var (
	oneQuestion    = regexp.MustCompile(`^[^!?。]+[?？؟]$`)
	fullStop       = regexp.MustCompile(`(\pL{3}|\pN)[.:;] `)
	numeralPattern = regexp.MustCompile(`\pN+([.,]\pN+)*`)
)

// isPlainQuestion reports whether text is a single question whose numbers all occur in the user's question or in the
// verified sentences. No critic checks headings and open questions, so they must not carry a statement.
func isPlainQuestion(text, question string, verified []Sentence) bool {
	known := []string{question}
	for _, s := range verified {
		known = append(known, s.Text)
	}
	figures := numeralPattern.FindAllString(strings.Join(known, " "), -1)
	newDigits := slices.ContainsFunc(numeralPattern.FindAllString(text, -1), func(f string) bool { return !slices.Contains(figures, f) })
	newNumber := newDigits || numbers.HasNewNumber(text, strings.Join(known, "\n"))
	return oneQuestion.MatchString(text) && !fullStop.MatchString(text) && !newNumber
}
