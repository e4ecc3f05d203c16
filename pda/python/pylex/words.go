package pylex

import (
	"bufio"
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"slices"
	"sync"
)

// The lists that generate.py writes. Each line is a byte for the length shared with the word
// before, counted from the space; the rest of the word; and "2", "3" or "*" for who knows it.
var (
	//go:embed characters.gz
	characterNames []byte
	//go:embed encodings.gz
	encodingNames []byte
)

// The last byte of an encoding's word gives its kind. That of a character's is the closing brace.
const (
	utf8Mark  = "!"
	otherMark = "?"
)

// A wordList is sorted, so the words that begin alike stand together.
type wordList []string

// A cursor stands for a text that begins some word: the first such word, and the text's length.
type cursor struct{ index, length int }

func (w wordList) text(at cursor) string { return w[at.index][:at.length] }

// next extends the text by one byte, and reports whether it still begins a word.
func (w wordList) next(at cursor, b byte) (cursor, bool) {
	text := w.text(at) + string([]byte{b})
	i, _ := slices.BinarySearch(w, text)
	return cursor{i, len(text)}, i < len(w) && len(w[i]) >= len(text) && w[i][:len(text)] == text
}

// loadWords unpacks a list when it is first needed, as few files need either.
func loadWords(packed []byte, python2 bool) func() wordList {
	foreign := byte('2')
	if python2 {
		foreign = '3'
	}
	return sync.OnceValue(func() (words wordList) {
		zip, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			panic(fmt.Sprintf("pylex: damaged word list, run generate.py: %v", err))
		}
		word := ""
		for lines := bufio.NewScanner(zip); lines.Scan(); {
			line := lines.Bytes()
			last := len(line) - 1
			if word = word[:line[0]-' '] + string(line[1:last]); line[last] != foreign {
				words = append(words, word)
			}
		}
		return words
	})
}
