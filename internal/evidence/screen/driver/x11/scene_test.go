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

// The allowed program is red. Its controls print what happens to them.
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

// The other program is blue, and keeps a list of the input that it gets.
const bankScript = `
wm title . Balance; wm geometry . 200x200+500+50; . configure -background blue
set got {}
foreach event {Key KeyRelease Button ButtonRelease} {bind . <$event> "lappend got $event"}`

// Points in the allowed window.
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

type scene struct {
	*testing.T
	*Desktop
	display     *xvfb.Display
	managed     bool
	notes, bank *xvfb.Program
	window      driver.Element // of notes
}

func newScene(t *testing.T, managed bool) *scene {
	t.Parallel()
	s := &scene{T: t, display: xvfb.Start(t, "-wr"), managed: managed} // a white root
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
	s.patience = time.Minute
	s.window = s.top("Notes")
	return s
}

func withAndWithoutManager(t *testing.T, test func(*scene)) {
	t.Parallel()
	t.Run("bare", func(t *testing.T) { test(newScene(t, false)) })
	t.Run("managed", func(t *testing.T) { test(newScene(t, true)) })
}

func (s *scene) look() driver.View {
	s.Helper()
	v, err := s.Observe(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	return v
}

// top is the highest window of a place.
func (s *scene) top(place string) (top driver.Element) {
	s.Helper()
	for _, e := range s.look().Elements {
		if e.Place == place {
			top = e
		}
	}
	return top
}

func (s *scene) at(p image.Point) driver.ID {
	s.Helper()
	id, err := s.At(s.Context(), p)
	if err != nil {
		s.Fatal(err)
	}
	return id
}

// on turns a point of the allowed window into one of the screen.
func (s *scene) on(p image.Point) image.Point { return s.window.Box.Min.Add(p) }

func (s *scene) input(kind driver.Kind, p image.Point) driver.Input {
	return driver.Input{Kind: kind, Target: s.window.ID, At: s.on(p)}
}

func (s *scene) typing(text string) driver.Input {
	in := s.input(driver.Type, onEntry)
	in.Text = text
	return in
}

func (s *scene) key(chord string) driver.Input {
	s.Helper()
	c, err := driver.ParseChord(chord)
	if err != nil {
		s.Fatal(err)
	}
	return driver.Input{Kind: driver.Key, Target: s.window.ID, Key: c}
}

func (s *scene) drag(from, to image.Point) driver.Input {
	in := s.input(driver.Drag, from)
	in.To = s.on(to)
	return in
}

func (s *scene) lands(in driver.Input) {
	s.Helper()
	if effects, err := s.Do(s.Context(), in); err != nil || !effects.Landed {
		s.Fatalf("%+v gave %+v, %v", in, effects, err)
	}
}

func (s *scene) refused(in driver.Input, note string) {
	s.Helper()
	effects, err := s.Do(s.Context(), in)
	if err != nil || effects.Landed || !strings.Contains(strings.Join(effects.Notes, "\n"), note) {
		s.Fatalf("%+v gave %+v, %v; want the note %q", in, effects, err, note)
	}
}

func (s *scene) bankGotNothing() {
	s.Helper()
	if got := s.bank.Eval("set got"); got != "" {
		s.Errorf("the other program got %s", got)
	}
}

// until waits for other programs to catch up.
func (s *scene) until(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never saw that %s; the windows are %+v", what, s.look().Elements)
		}
	}
}
