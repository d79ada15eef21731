package demo

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"bob/internal/model/fake"
)

// script returns the demo's models by id. In the first sprint, the worker claims a success that it has not
// earned, and then leaves a bug for the critic to find. In the second sprint, the worker's model is
// withdrawn.
func script(project string) map[string]fake.Model {
	round := func(name, summary string, findings ...fake.Args) []fake.Reply {
		written := files(project, name+"/")
		return append(fake.Write(written), fake.Finish(summary, slices.Sorted(maps.Keys(written)), findings...))
	}
	work := map[string]fake.Model{
		"parse": fake.Steps(slices.Concat(
			round("boast", "All done, and every test passes."),
			round("draft", "Hours were counted as 360 seconds. Now the tests do pass."),
			round("fix", "A number with no unit is now an error.",
				fake.Args{"id": "F1", "action": "fixed", "reason": "Trailing digits are refused, and a test shows it."}))...),
		"total": fake.Steps(round("total", "Added the total of several durations, with tests and a README.")...),
	}
	worker := func(c fake.Call) fake.Reply { return work[c.Sprint](c) }
	finding := files(project, "finding/")

	return map[string]fake.Model{
		"worker": func(c fake.Call) fake.Reply {
			if c.Sprint == "total" && c.Says("Created") {
				return fake.Error(http.StatusNotFound, "model_not_found", "this model has been withdrawn")
			}
			return worker(c)
		},
		"spare": worker,
		"critic": func(c fake.Call) fake.Reply {
			switch {
			case c.Offers("verdict"):
				return fake.Use("verdict", fake.Args{"verdict": "supported", "quote": "The units are h, m and s.", "reason": "The README names all three."})
			case c.Sprint == "parse" && !c.Says("F1"):
				return fake.Review(fake.Args{"file": strings.TrimSpace(finding["file"]), "line": 12, "severity": "major",
					"problem": `"1h30" gives 3600 and no error: the 30 is silently dropped.`})
			default:
				return fake.Review()
			}
		},
	}
}
