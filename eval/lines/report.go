package lines

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
)

// A Report holds the counts of one run.
type Report struct {
	Language string            `json:"language"`
	Model    string            `json:"model"`
	Files    int               `json:"files"`
	Rows     map[string]*Tally `json:"rows"`
	Cases    []Case            `json:"cases"`
}

// A Tally counts the outcomes of some requests.
type Tally struct {
	Asked        int `json:"asked"`
	Answered     int `json:"answered"`
	Parsed       int `json:"parsed"`
	Local        int `json:"local"` // answers that promise only local scope
	Exact        int `json:"exact"`
	Placeholders int `json:"placeholders"`
}

// A Case is one request.
type Case struct {
	Row   string `json:"row"`
	File  string `json:"file"`
	Line  int    `json:"line"` // from 1
	Typed string `json:"typed"`
	Want  string `json:"want"`
	Got   string `json:"got"`
	// Error is the compiler's complaint about the result.
	Error   string `json:"error,omitempty"`
	Planted string `json:"planted,omitempty"`
}

// Print writes the counts as a table.
func (r *Report) Print(out io.Writer) {
	share := func(part, whole int) string {
		return fmt.Sprintf("%d (%.1f%%)", part, 100*float64(part)/float64(max(whole, 1)))
	}
	fmt.Fprintf(out, "%s, %s, %d files\n", r.Language, r.Model, r.Files)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tasked\tanswered\tanswers that parse\tin local scope\texact lines\tplaceholders")
	for _, name := range slices.Sorted(maps.Keys(r.Rows)) {
		t := r.Rows[name]
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%d\t%s\t%d\n", name, t.Asked, share(t.Answered, t.Asked),
			share(t.Parsed, t.Answered), t.Local, share(t.Exact, t.Asked), t.Placeholders)
	}
	_ = table.Flush() // like the prints above, it has nowhere else to report to
}
