package main

import (
	"strings"
	"testing"
)

const example = "../../examples/inventory.py"

func runPushdown(t *testing.T, args ...string) (string, error) {
	var output strings.Builder
	root := rootCommand()
	root.SetOut(&output)
	root.SetErr(&output)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return output.String(), err
}

func TestCompleteAndGenerateSayWhatIsWrong(t *testing.T) {
	t.Setenv("PUSHDOWN_HOME", t.TempDir())
	t.Setenv("PUSHDOWN_MODEL", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
	for line, want := range map[string]string{
		"complete " + example + ":19:16":                  "pushdown pull",
		"complete " + example + ":19:16 --pull":           "HF_HUB_OFFLINE",
		"complete " + example + ":99:1":                   "outside the file",
		"complete " + example + ":19:99":                  "outside line 19",
		"complete " + example + ":19:16 --lang-version x": "not a version",
		"complete ../../go.mod:1:1":                       "--lang",
		"generate --lang cobol sort":                      "choose from python",
		"generate --lang go --form class sort":            "unknown form",
		"generate --lang go sort":                         "pushdown pull",
	} {
		if _, err := runPushdown(t, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
