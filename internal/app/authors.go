package app

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/job/review"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// lineages is the families of some authors, who may be named as models, such as glm-4.6.
func lineages(f *fleet.Fleet, authors []string) (families []string) {
	for _, author := range authors {
		author = strings.ToLower(strings.TrimSpace(author))
		families = append(families, author)
		for _, m := range f.Models {
			if strings.EqualFold(m.Name, author) || strings.EqualFold(m.ID, author) || strings.Contains(author, m.Family) {
				families = append(families, m.Family)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(families)))
}

func criticFamilies(f *fleet.Fleet, not []string) (all []string) {
	for _, m := range route.Eligible(f, llm.Critic, not) {
		all = append(all, m.Family)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// unbarred warns of the authors whom no critic is akin to, since a slip in a name would bar nobody.
func unbarred(f *fleet.Fleet, authors []string) []journal.Event {
	critics := criticFamilies(f, nil)
	unknown := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(authors))), func(author string) bool {
		return slices.ContainsFunc(lineages(f, []string{author}), func(family string) bool { return slices.Contains(critics, family) })
	})
	if len(unknown) == 0 {
		return nil
	}
	return []journal.Event{journal.Warned{Text: fmt.Sprintf("no critic is of the authors' family %s, so none is barred for it; the critics' families are %s",
		text.List(unknown, 5), strings.Join(critics, ", "))}}
}

// authorsOf lists the families that may not judge a range, and makes sure that enough are left.
func authorsOf(f *fleet.Fleet, r git.Range, named []string) ([]string, error) {
	authors := append(review.Authors(r, criticFamilies(f, nil)), lineages(f, named)...)
	authors = slices.Compact(slices.Sorted(slices.Values(authors)))
	if len(criticFamilies(f, authors)) < f.Limits.CriticFamilies {
		return nil, misuse("%s has too few critics outside the authors' families (%s); add one, or use --no-audit", f.Path, strings.Join(authors, ", "))
	}
	return authors, nil
}
