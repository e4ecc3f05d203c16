// Package lex holds the parts that every language's lexer needs: a trie of keywords or
// operators, a resumable UTF-8 decoder, and a hash of names. Their states are small numbers
// that pack into a [pda.LexState]. Where a language's lexemes are regular, a [Scanner] compiled
// from patterns is the whole lexer.
package lex

import (
	"maps"
	"slices"
	"unicode/utf8"

	"pushdown/pda"
)

// A Node is a place in a Trie.
type Node uint16

// Off is where a text that begins no word leads, and stays. Root is the empty text.
const (
	Off Node = iota
	Root
)

// A Trie recognises a set of ASCII words, one byte at a time.
type Trie struct {
	next       [][utf8.RuneSelf]Node
	terminals  []pda.Terminal
	candidates [][]pda.Terminal
	inner      []bool
}

// NewTrie builds a trie of words. The terminals in always, such as that of a name, are
// candidates at every node, Off included.
func NewTrie(words map[string]pda.Terminal, always ...pda.Terminal) *Trie {
	t := &Trie{}
	add := func() Node {
		t.next = append(t.next, [utf8.RuneSelf]Node{})
		t.terminals = append(t.terminals, pda.NoLexeme)
		t.candidates = append(t.candidates, slices.Clone(always))
		t.inner = append(t.inner, false)
		return Node(len(t.next) - 1)
	}
	add()
	add()
	for _, word := range slices.Sorted(maps.Keys(words)) {
		n := Root
		for _, b := range []byte(word) {
			if t.next[n][b] == Off {
				child := add()
				t.next[n][b], t.inner[n] = child, true
			}
			n = t.next[n][b]
			t.candidates[n] = append(t.candidates[n], words[word])
		}
		t.terminals[n] = words[word]
	}
	return t
}

// Step follows one byte.
func (t *Trie) Step(n Node, b byte) Node {
	if b >= utf8.RuneSelf {
		return Off
	}
	return t.next[n][b]
}

// Terminal returns the word that ends at n, or NoLexeme.
func (t *Trie) Terminal(n Node) pda.Terminal { return t.terminals[n] }

// Candidates returns what the text that led to n can still become.
func (t *Trie) Candidates(n Node) []pda.Terminal { return t.candidates[n] }

// Final reports whether no longer word passes through n.
func (t *Trie) Final(n Node) bool { return !t.inner[n] }
