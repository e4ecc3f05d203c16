package models

// noToken marks a byte that has no token, and a symbol that was merged into its left neighbour.
const noToken TokenID = -1

// bpe merges a word's bytes into tokens.
type bpe struct {
	bytes  [256]TokenID
	merges map[[2]TokenID]merge
	whole  map[string]TokenID // words that are a token without merging; nil for most tokenizers
}

type merge struct {
	rank   uint32 // lower goes first
	result TokenID
}

// A symbol is a token in a linked list, which has -1 and its own length at its ends.
type symbol struct {
	token          TokenID
	previous, next int32
}

// appendTokens merges the best-ranked pair, leftmost first, until none is left. The pairs wait in
// a heap, so a word of n bytes takes O(n log n).
func (b *bpe) appendTokens(tokens []TokenID, word string) []TokenID {
	if token, ok := b.whole[word]; ok {
		return append(tokens, token)
	}
	symbols := make([]symbol, 0, len(word))
	for i := range len(word) {
		if token, at := b.bytes[word[i]], int32(len(symbols)); token != noToken {
			symbols = append(symbols, symbol{token, at - 1, at + 1})
		}
	}
	pairAt := func(left int32) (merge, bool) {
		if left < 0 || int(symbols[left].next) == len(symbols) {
			return merge{}, false
		}
		m, ok := b.merges[[2]TokenID{symbols[left].token, symbols[symbols[left].next].token}]
		return m, ok
	}
	pairs := make(minHeap, 0, len(symbols))
	offer := func(left int32) {
		if m, ok := pairAt(left); ok {
			pairs.push(uint64(m.rank)<<32 | uint64(left))
		}
	}
	for left := range symbols {
		offer(int32(left))
	}
	for len(pairs) > 0 {
		key := pairs.pop()
		left := int32(uint32(key))
		m, ok := pairAt(left)
		if !ok || m.rank != uint32(key>>32) { // An earlier merge took one of the two.
			continue
		}
		right := &symbols[symbols[left].next]
		symbols[left].token, symbols[left].next, right.token = m.result, right.next, noToken
		if int(right.next) < len(symbols) {
			symbols[right.next].previous = left
		}
		offer(symbols[left].previous)
		offer(left)
	}
	for _, s := range symbols {
		if s.token != noToken {
			tokens = append(tokens, s.token)
		}
	}
	return tokens
}
