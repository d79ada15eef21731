package pages

import (
	"bytes"
	"testing"
)

func TestHitIsOnTheTargetAndMissIsNot(t *testing.T) {
	for n := range 48 {
		p := Draw(7, n, []float64{1, 1, 1.5}[n%3])
		if !p.Box.In(p.Shot.Rect) || !p.Centre.In(p.Box) || !p.Hit.In(p.Box) || p.Miss.In(p.Box) || !p.Miss.In(p.Shot.Rect) {
			t.Errorf("page %d has %s at %v, a hit at %v and a miss at %v", n, p.What, p.Box, p.Hit, p.Miss)
		}
	}
}

func TestTheSeedAloneDecidesAPage(t *testing.T) {
	p := Draw(7, 3, 1)
	dense := Draw(7, 3, 2)
	p.Marked(p.Hit)
	if !bytes.Equal(p.Shot.Pix, Draw(7, 3, 1).Shot.Pix) || bytes.Equal(p.Shot.Pix, Draw(8, 3, 1).Shot.Pix) {
		t.Error("the pixels do not follow the seed")
	}
	if dense.What != p.What || dense.Box.Min != p.Box.Min.Mul(2) || dense.Shot.Rect.Max != Size.Mul(2) {
		t.Errorf("%s at %v became %s at %v", p.What, p.Box, dense.What, dense.Box)
	}
}
