package vision

import "testing"

func TestRepliesOfEachFamily(t *testing.T) {
	point := mark{120, 340, 120, 340}
	box := mark{10, 20, 110, 60}
	for reply, want := range map[string]mark{
		"```json\n[\n\t{\"bbox_2d\": [10, 20, 110, 60], \"label\": \"None of (1, 2)\"}\n]\n```": box,
		"<|object_ref_start|>Save<|object_ref_end|><|box_start|>(10,20),(110,60)<|box_end|>":    box,
		"<bbox>10 20 110 60</bbox>":                   box,
		`[{"point_2d": [120, 340], "label": "Save"}]`: point,
		"Thought: It is not (5, 6).\nAction: click(start_box='<|box_start|>(120,340)<|box_end|>')": point,
		"click(point='<point>120 340</point>')":                                                    point,
		"Click(120, 340)":                                                                          point,
		`{"action": "click_absolute", "x": 120, "y": 340}`:                                         point,
		`<points x1="120" y1="340" alt="Save">Save</points>`:                                       point,
		"pyautogui.click(x=120, y=340)":                                                            point,
		"120, 340\n":                                                                               point,
		"It is at (120, 340): [120.0, 340.0]":                                                      point,
	} {
		if got, kind := parseReply(reply, "Save"); got != want || kind != marked {
			t.Errorf("%q: got %v, %v; want %v", reply, got, kind, want)
		}
	}
}

func TestRepliesThatNameNoPlace(t *testing.T) {
	const what = "the cell (30, 40)"
	for reply, want := range map[string]replyKind{
		"none":                           absent,
		"There are none.":                absent,
		"```json\n[]\n```":               absent,
		"the cell (30, 40) is not there": absent,
		"":                               unreadable,
		"I see the cell (30, 40).":       unreadable,
		"Not found; try (500, 500)":      unreadable,
		"(1, 2) or (300, 400)":           unreadable,
		"[0, 0, 0, 1000]":                unreadable,
		"[0, 0, 0, 0]":                   unreadable,
		"click(0.25, 0.75)":              unreadable,
		"[110, 60, 10, 20]":              unreadable,
		"[10, 20, 30]":                   unreadable,
		`{"box_2d": [20, 10, 60, 110]}`:  unreadable,
		`{"x": 10, "y": 20, "width": 100, "height": 40}`:         unreadable,
		`<points x1="10" y1="20" x2="30" y2="40">both</points>`:  unreadable,
		`[{"bbox_2d": [1, 2, 3, 4]}, {"bbox_2d": [5, 6, 7, 8]}]`: unreadable,
	} {
		if _, got := parseReply(reply, what); got != want {
			t.Errorf("%q: got %v, want %v", reply, got, want)
		}
	}
}
