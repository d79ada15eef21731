package web

import (
	"cmp"
	"fmt"
	"slices"

	"bob/internal/report/dashboard"
)

// lane is a row of the timeline.
type lane struct {
	Name string
	Bars []bar
	end  float64
}

type bar struct {
	dashboard.Span
	X, Width, Took string
}

// lanesOf gives each sprint a row. Where there are many, they take the first row that is free, as they did the lanes.
func lanesOf(t dashboard.Timeline) (lanes []*lane) {
	rows := map[string]*lane{}
	for _, s := range t.Spans {
		rows[s.Sprint] = nil
	}
	packed := len(rows) > 14
	for _, s := range t.Spans {
		if packed && s.Doing == dashboard.Waiting || s.To == s.From {
			continue
		}
		row := rows[s.Sprint]
		if packed && (row == nil || row.end > s.From) {
			row = nil
			if free := slices.IndexFunc(lanes, func(l *lane) bool { return l.end <= s.From }); free >= 0 {
				row = lanes[free]
			}
		}
		if row == nil {
			row = (&lane{Name: cmp.Or(nameOf(s.Sprint), "baseline")})
			if packed {
				row.Name = fmt.Sprint("lane ", len(lanes)+1)
			}
			lanes = append(lanes, row)
		}
		rows[s.Sprint] = row
		row.end = s.To
		row.Bars = append(row.Bars, bar{s, percent(s.From, t.Seconds), percent(s.To-s.From, t.Seconds), took(s.To - s.From)})
	}
	return lanes
}
