package job

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// AuthorFamilies returns the families that may not judge the work of some authors, sorted.
// The user may name an author by its family, or by a model such as glm-4.6.
func AuthorFamilies(f *fleet.Fleet, authors []string) []string {
	var families []string
	for _, author := range authors {
		author = strings.ToLower(strings.TrimSpace(author))
		families = append(families, author)
		for _, m := range f.Models {
			if strings.EqualFold(m.Name, author) || strings.EqualFold(m.ID, author) || strings.Contains(author, m.Family) {
				families = append(families, m.Family)
			}
		}
	}
	return sortedSet(families)
}

// CriticFamilies returns the families of the fleet's critics, sorted, without those that are excluded.
func CriticFamilies(f *fleet.Fleet, excluded []string) []string {
	var families []string
	for _, m := range route.Eligible(f, llm.Critic, excluded) {
		families = append(families, m.Family)
	}
	return sortedSet(families)
}

// WarnUnknownAuthors returns a warning if an author is of no critic's family, since a misspelt name would exclude nobody.
func WarnUnknownAuthors(f *fleet.Fleet, authors []string) []journal.Event {
	critics := CriticFamilies(f, nil)
	isCritic := func(family string) bool { return slices.Contains(critics, family) }
	unknown := slices.DeleteFunc(sortedSet(authors), func(author string) bool {
		return slices.ContainsFunc(AuthorFamilies(f, []string{author}), isCritic)
	})
	if len(unknown) == 0 {
		return nil
	}
	warning := fmt.Sprintf("no critic is of the authors' family %s, so none is barred for it; the critics' families are %s",
		text.List(unknown, 5), strings.Join(critics, ", "))
	return []journal.Event{journal.Warned{Text: warning}}
}

// ModelNames returns the names that some models have in the fleet.
func ModelNames(models []*fleet.Model) (names []string) {
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
