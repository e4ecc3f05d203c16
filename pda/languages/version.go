package languages

import (
	"os"
	"path/filepath"

	"pushdown/pda"
)

// ProjectVersion returns the oldest release of l that the project around a file supports,
// or zero if the project does not say.
func ProjectVersion(l *pda.Language, path string) pda.Version {
	path, err := filepath.Abs(path)
	if err != nil || l.VersionFile == "" {
		return 0
	}
	for dir := filepath.Dir(path); dir != path; dir, path = filepath.Dir(dir), dir {
		// A missing or unreadable manifest states nothing, like one without the entry.
		manifest, _ := os.ReadFile(filepath.Join(dir, l.VersionFile))
		if match := l.VersionPattern.FindSubmatch(manifest); match != nil {
			version, _ := pda.ParseVersion(string(match[1]))
			return version
		}
	}
	return 0
}
