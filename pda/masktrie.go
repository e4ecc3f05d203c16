package pda

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// A tokenTrie is a vocabulary's trie, laid out in preorder so that a pass over it reads memory in order.
type tokenTrie struct {
	pieces []string
	sorted []int32    // the tokens that have bytes, in their order
	nodes  []trieNode // from the root to a sentinel
	height int
}

type trieNode struct {
	first int32 // in sorted; the node's own tokens end at the next node's first
	end   int32 // the node after its subtree
	depth int32
	last  byte
}

func newTokenTrie(pieces []string) *tokenTrie {
	t := &tokenTrie{pieces: pieces, sorted: sortTokens(pieces)}
	t.nodes = make([]trieNode, 1, 3*len(pieces))
	path := []int32{0}
	closeBelow := func(depth int) {
		for _, node := range path[depth:] {
			t.nodes[node].end = int32(len(t.nodes))
		}
		path = path[:depth]
	}
	previous := ""
	for i, token := range t.sorted {
		piece, shared := pieces[token], 0
		for shared < len(previous) && piece[shared] == previous[shared] {
			shared++
		}
		closeBelow(shared + 1)
		for depth := shared; depth < len(piece); depth++ {
			path = append(path, int32(len(t.nodes)))
			t.nodes = append(t.nodes, trieNode{first: int32(i), depth: int32(depth + 1), last: piece[depth]})
		}
		previous, t.height = piece, max(t.height, len(piece))
	}
	closeBelow(0)
	t.nodes = append(t.nodes, trieNode{first: int32(len(t.sorted))})
	return t
}

// sortTokens compares leading bytes as numbers, which spares most visits to the strings.
func sortTokens(pieces []string) []int32 {
	type keyed struct {
		lead  uint64
		token int32
	}
	keys := make([]keyed, 0, len(pieces))
	for token, piece := range pieces {
		if piece != "" {
			var lead [8]byte
			copy(lead[:], piece)
			keys = append(keys, keyed{binary.BigEndian.Uint64(lead[:]), int32(token)})
		}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.lead != b.lead {
			return cmp.Compare(a.lead, b.lead)
		}
		return strings.Compare(pieces[a.token], pieces[b.token])
	})
	sorted := make([]int32, len(keys))
	for i, key := range keys {
		sorted[i] = key.token
	}
	return sorted
}

// text returns the bytes that lead to a node other than the root.
func (t *tokenTrie) text(node int32) string {
	return t.pieces[t.sorted[t.nodes[node].first]][:t.nodes[node].depth]
}
