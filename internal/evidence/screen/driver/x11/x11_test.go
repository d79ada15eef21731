package x11

import (
	"context"
	"errors"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"bob/internal/base/testkit/xvfb"
	"bob/internal/evidence/screen/driver"
)

func TestInputHasItsEffect(t *testing.T) {
	withAndWithoutManager(t, func(s *fixture) {
		s.wantLanded(s.typing("Hi, <é> Ж世"))
		s.wantLanded(s.typing("!?"))
		for _, chord := range []string{"Backspace", "Home", "shift+x", "ctrl+d", "Enter"} {
			s.wantLanded(s.key(chord))
		}
		s.notes.Expect("Xi, <é> Ж世!")

		s.wantLanded(s.input(driver.Click, onButton))
		s.notes.Expect("pressed")

		s.cancelledDragReleasesTheButton()
		s.wantLanded(s.drag(onSlider, onSlider.Add(image.Pt(250, 0))))
		s.notes.Expect("slid to 100")

		scroll := s.input(driver.Scroll, onList)
		for _, step := range []struct {
			by  int
			row string // Tk scrolls five rows to a notch
		}{{150, "15"}, {-10, "10"}} {
			scroll.By.Y = step.by
			s.wantLanded(scroll)
			s.waitUntil("the list starts at row "+step.row, func() bool { return s.notes.Eval(".l nearest 0") == step.row })
		}

		if _, err := s.Do(s.Context(), s.input(driver.Navigate, onRed)); err == nil {
			s.Error("a desktop navigated")
		}
		s.wantRefused(s.typing("a\x1b"), "U+001B")
		s.menuCountsAsItsProgram()
		s.wantNoInputToBank()
	})
}

func (s *fixture) menuCountsAsItsProgram() {
	s.notes.Eval("tk_popup .m 400 400; update")
	menu := s.topWindow("Notes")
	p := image.Pt(410, 410)
	s.waitUntil("the menu shows", func() bool { return s.observe().Shot.At(p.X, p.Y) == yellow })
	if v := s.observe(); menu.ID == s.window.ID || s.at(p) != menu.ID || v.Focus != menu.ID || v.Title != "Заметки" {
		s.Fatalf("the menu is %+v, the focus %s and the title %q", menu, v.Focus, v.Title)
	}
	if id := s.at(s.topWindow("Bank").Box.Min); id != "" {
		s.Errorf("a click would reach %s, though the menu holds the pointer", id)
	}
	s.wantLanded(driver.Input{Kind: driver.Click, Target: menu.ID, At: p})
	s.notes.Expect("chosen")
}

func TestOtherProgramsAreNeitherSeenNorReached(t *testing.T) {
	withAndWithoutManager(t, func(s *fixture) {
		v := s.observe()
		bank := s.topWindow("Bank")
		want := []driver.Element{
			{ID: bank.ID, Role: driver.Window, Opaque: true, Place: "Bank", Box: bank.Box},
			{
				ID:     s.window.ID,
				Role:   driver.Window,
				Opaque: true,
				Place:  "Notes",
				Name:   "Заметки",
				Box:    image.Rect(0, 0, 300, 300).Add(s.toScreen(image.Point{})),
			},
		}
		if !reflect.DeepEqual(v.Elements, want) || v.Title != "Заметки" || v.Scale != 1 || v.Tree {
			s.Fatalf("saw %+v with the title %q", v.Elements, v.Title)
		}
		s.showsOnly(func(p image.Point) bool { return p.In(s.window.Box) })
		for p, want := range map[image.Point]driver.ID{
			s.toScreen(onRed): s.window.ID, bank.Box.Min: bank.ID,
			s.toScreen(image.Pt(150, -8)): "", {790, 590}: "", s.toScreen(image.Pt(1<<16, 0)): "",
		} {
			if got := s.at(p); got != want {
				s.Errorf("at %v is %q, want %q", p, got, want)
			}
		}
		s.wantRefused(driver.Input{Kind: driver.Click, Target: bank.ID, At: bank.Box.Min}, "no input")
		s.wantRefused(s.drag(onSlider, bank.Box.Min.Sub(s.window.Box.Min)), "would not end")

		s.wantLanded(s.typing(""))
		if s.managed {
			s.wantRefused(s.key("alt+Tab"), "shortcut")
		}
		s.bank.Eval("grab -global .")
		if focus, at := s.observe().Focus, s.at(s.toScreen(onButton)); focus != "" || at != "" {
			s.Errorf("during a grab, keys go to %q and clicks to %q", focus, at)
		}
		s.retryTimeout = 0
		s.wantRefused(s.input(driver.Click, onButton), "holds the pointer")
		s.retryTimeout = time.Minute
		s.bank.Eval("grab release .; update")

		s.focusIsStolenWhileTyping()

		s.bank.Eval("wm geometry . +60+60; update; raise .; update")
		s.waitUntil("the window is covered", func() bool { return s.at(s.toScreen(onButton)) == bank.ID })
		bank = s.topWindow("Bank")
		s.showsOnly(func(p image.Point) bool { return p.In(s.window.Box) && !p.In(bank.Box) })
		for _, in := range []driver.Input{s.input(driver.Click, onButton), s.input(driver.Scroll, onList), s.typing("a"),
			s.drag(onSlider, onRed)} {
			s.wantRefused(in, "covered")
		}
		if !s.managed {
			s.whatShowsThroughAHoleIsBlack()
		}
		s.wantNoInputToBank()
	})
}

func (s *fixture) showsOnly(may func(image.Point) bool) {
	s.Helper()
	corner := s.toScreen(image.Pt(299, 299))
	s.waitUntil("the window shows", func() bool { return s.observe().Shot.At(corner.X, corner.Y) == red })
	shot := s.observe().Shot
	for y := range 600 {
		for x := range 800 {
			if c := shot.RGBAAt(x, y); c != black && !may(image.Pt(x, y)) {
				s.Fatalf("the pixel at %d,%d is %v", x, y, c)
			}
		}
	}
}

func (s *fixture) focusIsStolenWhileTyping() {
	s.notes.Eval("bind .e <Key> {bind .e <Key> {}; puts typing}")
	done := make(chan driver.Effects, 1)
	go func() {
		effects, _ := s.Do(s.Context(), s.typing(strings.Repeat("a", 10000)))
		done <- effects
	}()
	s.notes.Expect("typing")
	s.bank.Eval("focus -force .; update")
	if effects := <-done; effects.Landed || len(effects.Notes) != 1 ||
		!strings.Contains(effects.Notes[0], "of 10000 characters") {
		s.Fatalf("typing gave %+v", effects)
	}
	if focus := s.observe().Focus; focus != s.topWindow("Bank").ID {
		s.Errorf("the focus is %q", focus)
	}
	s.wantRefused(s.key("Enter"), "focus")
}

func (s *fixture) whatShowsThroughAHoleIsBlack() {
	s.notes.Eval("raise .; update")
	all, err := s.readStack()
	if err != nil {
		s.Fatal(err)
	}
	corner := []xproto.Rectangle{{X: 250, Y: 250, Width: 50, Height: 50}}
	if err := shape.RectanglesChecked(s.conn, shape.SoSet, shape.SkBounding, 0, all[len(all)-1].id, 0, 0,
		corner).Check(); err != nil {
		s.Fatal(err)
	}
	s.showsOnly(func(p image.Point) bool { return p.In(image.Rect(300, 300, 350, 350)) })
	s.wantRefused(s.input(driver.Click, onButton), "covered")
}

func TestTypingFollowsTheLayoutAndRestoresTheKeymap(t *testing.T) {
	s := newFixture(t, false)
	keyboard := func() []xproto.Keysym {
		keymap, err := xproto.GetKeyboardMapping(s.conn, 8, 248).Reply()
		if err != nil {
			t.Fatal(err)
		}
		return append(keymap.Keysyms, xproto.Keysym(s.inputState()))
	}
	const capsLock, shift = 66, 50
	for _, c := range []struct{ layout, text string }{
		{"-layout de", "Zy@ßü"},
		{"-layout us", "абвгдеёжзийклмнопрстуфх"}, // more letters than spare keys
		{"-layout us,ru -option grp:caps_toggle", "Hi, я"},
	} {
		s.notes.Eval("exec setxkbmap " + c.layout)
		if err := s.tap(capsLock); err != nil || s.inputState() == 0 {
			t.Fatalf("Caps Lock did nothing: %v", err)
		}
		before := keyboard()
		s.wantLanded(s.typing(c.text + "\n"))
		s.notes.Expect(c.text)
		if !slices.Equal(keyboard(), before) {
			t.Errorf("%s: the keyboard has changed", c.layout)
		}
		if err := s.tap(capsLock); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.fakeInput(xproto.KeyPress, shift); err != nil {
		t.Fatal(err)
	}
	s.wantRefused(s.key("Delete"), "holding a modifier")
}

// inputState returns the mask of the active modifiers, buttons and layout.
func (s *fixture) inputState() uint16 {
	pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
	if err != nil {
		s.Fatal(err)
	}
	return pointer.Mask
}

// endsWhenDown is a context that ends while the left button is down.
type endsWhenDown struct {
	context.Context
	s *fixture
}

func (c endsWhenDown) Err() error {
	if c.s.inputState()&xproto.ButtonMask1 != 0 {
		return context.Canceled
	}
	return nil
}

func (s *fixture) cancelledDragReleasesTheButton() {
	if _, err := s.Do(endsWhenDown{s.Context(), s}, s.drag(onSlider, onRed)); !errors.Is(err, context.Canceled) {
		s.Fatalf("a cancelled drag gave %v", err)
	}
	s.notes.Expect("slid to 0")
}

func TestOpen(t *testing.T) {
	t.Parallel()
	display := xvfb.Start(t)
	display.Wish("notes", "toplevel .a -class Editor; toplevel .b -class Editor")
	for name, want := range map[string]string{
		"":                  "apt install xvfb",
		"nonsense":          "apt install xvfb",
		display.Name:        "Editor, Notes",
		display.Name + ".7": "no such screen",
		xvfb.Start(t, "-extension", "XTEST").Name: "XTEST",
	} {
		if _, err := Open(name, []string{"xterm"}); !errors.As(err, new(driver.MissingError)) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("display %q gave %v, want %q", name, err, want)
		}
	}

	d, err := Open(display.Name, []string{"A"})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	v, err := d.Observe(t.Context())
	allowed := slices.DeleteFunc(v.Elements, func(e driver.Element) bool { return !d.Allows(e.Place) })
	if err != nil || len(allowed) != 1 || allowed[0].Name != "a" {
		t.Errorf("an instance name allowed %+v, %v", allowed, err)
	}
}
