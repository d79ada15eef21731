package scaffold

import (
	"cmp"
	_ "embed"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"bob/internal/config/fleet"
)

//go:embed presets.yaml
var presetsFile []byte

// presets is the content of presets.yaml.
type presets struct {
	Date      string
	Providers []provider
	Servers   []server
	NotChat   *regexp.Regexp `yaml:"not_chat"`
	Lineages  []lineage
}

type provider struct {
	Name    string
	Kind    fleet.Kind
	BaseURL string `yaml:"base_url"`
	// Keys are the usual variables for its key. Once one is found to be set, it comes first.
	Keys    []string
	Program string
	Plan    bool
	Local   bool
	Note    string
	// Unsure is what the user must do before the provider can be used.
	Unsure string
	Models []model
}

// model is a preset or a local model. Fields that are not known are empty.
type model struct {
	Name    string
	ID      string
	Family  string
	Tier    fleet.Tier
	Context int
	Price   *price
	// Spare is set if the model is no use as a fallback: it costs more than its sibling, and is down when that is.
	Spare bool
}

type price struct {
	Above                 int
	Input, Cached, Output float64
	Long                  *price
}

type server struct{ Name, URL, Note string }

// lineage recognises a family in the name of a local model. Base is set for a family that others are derived from.
type lineage struct {
	Family  string
	Base    bool
	Pattern *regexp.Regexp
}

func loadPresets() (p presets, err error) {
	err = yaml.UnmarshalWithOptions(presetsFile, &p, yaml.Strict())
	for _, vendor := range p.Providers {
		for i, m := range vendor.Models {
			vendor.Models[i].Name = cmp.Or(m.Name, strings.ToLower(m.ID))
		}
	}
	return p, err
}

// Uses reports whether a model can be given roles as it stands.
func (p provider) Uses(m model) bool {
	return p.Unsure == "" && m.Family != "" && m.Tier != fleet.Frontier && !m.Spare && (m.Tier == fleet.Local || m.Price != nil)
}

// family returns the lineage that a local model's name shows, or "" if there is any
// doubt: a wrong one would let a family check its own work.
func (p presets) family(name string) string {
	var bases, others []string
	for _, l := range p.Lineages {
		switch {
		case !l.Pattern.MatchString(name):
		case l.Base:
			bases = append(bases, l.Family)
		default:
			others = append(others, l.Family)
		}
	}
	switch {
	case len(bases) == 1:
		return bases[0]
	case len(bases) == 0 && len(others) == 1 && !strings.Contains(name, "distil"):
		return others[0]
	}
	return ""
}
