package completion_test

import (
	"slices"
	"strings"
	"testing"
)

func TestDropdownOffersOnlyWhatMayComeNext(t *testing.T) {
	for _, c := range []struct{ language, buffer, want string }{
		{"python", "result = 1\nre▮", "result"},
		{"python", "def f(result):\n    re▮", "result return"},
		{"python", "for row ▮", "in"},
		{"python", "def f(first, final, fi▮", ""},
		{"python", "import os\nos.immediate\nx = 1\nos.im▮", "immediate"},
		{"python", "# remark\ns = 'rest'\nt = '''\nreal\n'''\nready = re▮", "ready"},
		{"python", "ready = 1 # re▮", ""},
		{"python", "größe = 1\nx = grö▮", "größe"},
		{"python", "x = 1\ny = 1▮", ""},
		{"python", "far = 1\n" + strings.Repeat("x = 1\n", 50) + "fast = 1\nx = fa▮", "fast far False"},
		{"python", "once = often = 1\nx = often + often + o▮", "often once"},
		{"python", "def f(:\n    pass\nvalue = 1\nx = va▮", "value"},
		{"go", "package p\n\nvar total int\n\nt▮", "type"},
		{"java", "class A ▮", "extends implements"},
	} {
		r := request(t, c.language, c.buffer)
		replaced, words := newEngine(t, nil).Words(r.File, r.Cursor)
		var got []string
		for _, word := range words {
			got = append(got, word.Text)
			if isKeyword := slices.Contains(strings.Fields("return in False type extends implements"), word.Text); isKeyword != word.Keyword {
				t.Errorf("%q: got %+v", c.buffer, word)
			}
			if !strings.HasPrefix(strings.ToLower(word.Text), r.Text.Slice(replaced)) {
				t.Errorf("%q: %s does not continue %q", c.buffer, word.Text, r.Text.Slice(replaced))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %s", c.buffer, got, c.want)
		}
	}
}
