package web

import (
	"cmp"
	"fmt"
	"slices"

	"bob/internal/report/dashboard"
)

// timelineRow is one row of the timeline chart.
type timelineRow struct {
	Name string
	Bars []bar
	end  float64
}

type bar struct {
	dashboard.Span
	X, Width, Took string
}

// timelineRows gives each sprint a row. If there are many sprints, each takes the first free row instead, as
// it took a free slot in the run.
func timelineRows(t dashboard.Timeline) (rows []*timelineRow) {
	bySprint := map[string]*timelineRow{}
	for _, s := range t.Spans {
		bySprint[s.Sprint] = nil
	}
	packed := len(bySprint) > 14
	for _, s := range t.Spans {
		if packed && s.Doing == dashboard.Waiting || s.To == s.From {
			continue
		}
		row := bySprint[s.Sprint]
		if packed && (row == nil || row.end > s.From) {
			row = nil
			if free := slices.IndexFunc(rows, func(l *timelineRow) bool { return l.end <= s.From }); free >= 0 {
				row = rows[free]
			}
		}
		if row == nil {
			row = &timelineRow{Name: cmp.Or(sprintTitle(s.Sprint), "baseline")}
			if packed {
				row.Name = fmt.Sprint("slot ", len(rows)+1)
			}
			rows = append(rows, row)
		}
		bySprint[s.Sprint] = row
		row.end = s.To
		row.Bars = append(row.Bars, bar{s, percent(s.From, t.Seconds), percent(s.To-s.From, t.Seconds), formatSeconds(s.To - s.From)})
	}
	return rows
}
