package x11

import (
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"bob/internal/base/testkit/xvfb"
	"bob/internal/evidence/screen/driver"
)

// notesScript is the allowed program, which is red. Its controls print what happens to them.
const notesScript = `
wm title . "Заметки"; wm geometry . 300x300+50+50; . configure -background red
place [entry .e] -x 0 -y 0 -width 200 -height 30
place [button .b -command {puts pressed}] -x 0 -y 40 -width 100 -height 30
place [scale .s -orient horizontal -showvalue 0 -to 100] -x 0 -y 80 -width 200 -height 20
place [listbox .l] -x 0 -y 110 -width 100 -height 60
for {set i 0} {$i < 99} {incr i} {.l insert end [string repeat $i 99]}
menu .m -tearoff 0 -background yellow -activebackground yellow
.m add command -label "          " -command {puts chosen}
bind .e <Return> {puts [.e get]; .e delete 0 end}
bind .s <ButtonRelease> {puts "slid to [.s get]"}`

// bankScript is a program that is not allowed. It is blue, and lists the input that it receives.
const bankScript = `
wm title . Balance; wm geometry . 200x200+500+50; . configure -background blue
set got {}
foreach event {Key KeyRelease Button ButtonRelease} {bind . <$event> "lappend got $event"}`

// These points are relative to the allowed window.
var (
	onEntry  = image.Pt(190, 15)
	onButton = image.Pt(50, 55)
	onSlider = image.Pt(10, 90)
	onList   = image.Pt(50, 140)
	onRed    = image.Pt(250, 250)
)

var (
	black  = color.RGBA{0, 0, 0, 255}
	red    = color.RGBA{255, 0, 0, 255}
	yellow = color.RGBA{255, 255, 0, 255}
)

// fixture is a display with both programs, and a Desktop that allows only notes.
type fixture struct {
	*testing.T
	*Desktop
	display     *xvfb.Display
	managed     bool
	notes, bank *xvfb.Program
	// window is the main window of notes.
	window driver.Element
}

func newFixture(t *testing.T, managed bool) *fixture {
	t.Parallel()
	// The flag -wr makes the root window white.
	s := &fixture{T: t, display: xvfb.Start(t, "-wr"), managed: managed}
	if managed {
		s.display.Manage()
	}
	s.bank = s.display.Wish("bank", bankScript)
	s.notes = s.display.Wish("notes", notesScript)
	var err error
	if s.Desktop, err = Open(s.display.Name, []string{"NOTES"}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.retryTimeout = time.Minute
	s.window = s.topWindow("Notes")
	return s
}

func withAndWithoutManager(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("bare", func(t *testing.T) { test(newFixture(t, false)) })
	t.Run("managed", func(t *testing.T) { test(newFixture(t, true)) })
}

func (s *fixture) observe() driver.View {
	s.Helper()
	v, err := s.Observe(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	return v
}

// topWindow returns the highest window of a place.
func (s *fixture) topWindow(place string) (top driver.Element) {
	s.Helper()
	for _, e := range s.observe().Elements {
		if e.Place == place {
			top = e
		}
	}
	return top
}

func (s *fixture) at(p image.Point) driver.ID {
	s.Helper()
	id, err := s.At(s.Context(), p)
	if err != nil {
		s.Fatal(err)
	}
	return id
}

// toScreen converts a point in the allowed window to a point on the screen.
func (s *fixture) toScreen(p image.Point) image.Point { return s.window.Box.Min.Add(p) }

func (s *fixture) input(kind driver.Kind, p image.Point) driver.Input {
	return driver.Input{Kind: kind, Target: s.window.ID, At: s.toScreen(p)}
}

func (s *fixture) typing(text string) driver.Input {
	in := s.input(driver.Type, onEntry)
	in.Text = text
	return in
}

func (s *fixture) key(chord string) driver.Input {
	s.Helper()
	c, err := driver.ParseChord(chord)
	if err != nil {
		s.Fatal(err)
	}
	return driver.Input{Kind: driver.Key, Target: s.window.ID, Key: c}
}

func (s *fixture) drag(from, to image.Point) driver.Input {
	in := s.input(driver.Drag, from)
	in.To = s.toScreen(to)
	return in
}

func (s *fixture) wantLanded(in driver.Input) {
	s.Helper()
	if effects, err := s.Do(s.Context(), in); err != nil || !effects.Landed {
		s.Fatalf("%+v gave %+v, %v", in, effects, err)
	}
}

func (s *fixture) wantRefused(in driver.Input, note string) {
	s.Helper()
	effects, err := s.Do(s.Context(), in)
	if err != nil || effects.Landed || !strings.Contains(strings.Join(effects.Notes, "\n"), note) {
		s.Fatalf("%+v gave %+v, %v; want the note %q", in, effects, err, note)
	}
}

func (s *fixture) wantNoInputToBank() {
	s.Helper()
	if got := s.bank.Eval("set got"); got != "" {
		s.Errorf("the other program got %s", got)
	}
}

// waitUntil polls a condition that depends on other programs.
func (s *fixture) waitUntil(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never saw that %s; the windows are %+v", what, s.observe().Elements)
		}
	}
}
