package judge

import "testing"

func openJudge(t *testing.T, language string) *Judge {
	t.Helper()
	j, err := Open(language)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

// expect checks each text twice, since a reused compiler must not remember what it has reported.
func expect(t *testing.T, j *Judge, valid map[string]bool) {
	t.Helper()
	for range 2 {
		for text, want := range valid {
			got, err := j.Check(text)
			if err != nil || got.Valid != want || got.Valid != (got.Message == "") {
				t.Errorf("%q: got %+v, %v; want valid = %v", text, got, err, want)
			}
		}
	}
}

func TestGo(t *testing.T) {
	expect(t, openJudge(t, "go"), map[string]bool{"package p": true, "": false, "package p; func f( {}": false})
}

func TestMissingJudgeIsAnError(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, language := range []string{"python", "cobol"} {
		if _, err := Open(language); err == nil {
			t.Errorf("opened a judge for %s", language)
		}
	}
}
