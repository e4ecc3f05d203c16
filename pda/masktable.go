package pda

import "slices"

// maxMaskTableBytes is several times what all the modes of real code take with 150,000 tokens.
// Past it, the tables are dropped and built again as they are needed.
const maxMaskTableBytes = 96 << 20

// maskTables holds all that a Masker has worked out ahead of the parser.
type maskTables struct {
	modeGraph
	trie   *tokenTrie
	words  int // of a Mask
	tables map[tableKey]*maskTable
	sets   map[uint64]*tokenSet // by hash: similar modes group most tokens alike
	draft  tableDraft
}

type tableKey struct {
	origin int32
	mode   uint64
}

// A maskTable says what the lexer, starting in one mode, makes of the rest of each token at or
// below one node of the token trie. That node is the root, except after a byte that was Undecided.
type maskTable struct {
	origin    int32
	sequences []sequence // a trie, whose root is the first
	groups    []tokenGroup
	undecided []int32 // nodes of the token trie
}

// A sequence is a run of lexemes with which some tokens begin.
type sequence struct {
	last                        reading
	children, groups, undecided span
}

type span struct{ from, to int32 }

// A tokenGroup is the tokens that yield one sequence and leave the same terminals pending.
type tokenGroup struct {
	pending *terminalSet
	tokens  *tokenSet
}

// A tokenSet is a list if it is small and a mask otherwise.
type tokenSet struct {
	list []int32
	mask Mask
}

func (s *tokenSet) addTo(mask Mask) {
	for _, token := range s.list {
		mask[token>>6] |= 1 << (token & 63)
	}
	mask = mask[:len(s.mask)]
	for i, word := range s.mask {
		mask[i] |= word
	}
}

func newMaskTables(trie *tokenTrie, lexer Lexer, words int) *maskTables {
	c := &maskTables{
		modeGraph: newModeGraph(lexer), trie: trie, words: words,
		tables: map[tableKey]*maskTable{}, sets: map[uint64]*tokenSet{},
	}
	c.draft.path = make([]draftPlace, trie.height+1)
	return c
}

func (c *maskTables) table(origin int32, mode uint64) *maskTable {
	key := tableKey{origin, mode}
	t := c.tables[key]
	if t == nil {
		c.sort(origin, c.id(mode))
		t = c.pack(origin)
		c.tables[key] = t
	}
	return t
}

// A tableDraft is a table under construction. Its memory serves for one table after another.
type tableDraft struct {
	path      []draftPlace // by depth in the token trie
	sequences []draftSequence
}

type draftPlace struct{ mode, sequence int32 }

type draftSequence struct {
	last      reading
	children  []int32
	groups    []draftGroup
	undecided []int32
}

// A draftGroup lists its tokens as spans of the sorted vocabulary, where neighbours mostly lex alike.
type draftGroup struct {
	pending *terminalSet
	spans   []span
}

// grow adds an element, and keeps the memory of any that was there before the slice was cut.
func grow[T any](s *[]T) *T {
	*s = slices.Grow(*s, 1)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}

func (d *tableDraft) newSequence(last reading) int32 {
	s := grow(&d.sequences)
	*s = draftSequence{last, s.children[:0], s.groups[:0], s.undecided[:0]}
	return int32(len(d.sequences) - 1)
}

func (d *tableDraft) child(parent int32, last reading) int32 {
	for _, child := range d.sequences[parent].children {
		if d.sequences[child].last == last {
			return child
		}
	}
	child := d.newSequence(last)
	d.sequences[parent].children = append(d.sequences[parent].children, child)
	return child
}

func (d *tableDraft) add(sequence int32, pending *terminalSet, tokens span) {
	if tokens.from == tokens.to {
		return
	}
	groups := &d.sequences[sequence].groups
	i := slices.IndexFunc(*groups, func(g draftGroup) bool { return g.pending == pending })
	if i < 0 {
		g := grow(groups)
		i, *g = len(*groups)-1, draftGroup{pending, g.spans[:0]}
	}
	(*groups)[i].spans = append((*groups)[i].spans, tokens)
}

// sort runs the lexer over a subtree of the token trie, and sorts its tokens into the draft.
func (c *maskTables) sort(origin, mode int32) {
	d, nodes := &c.draft, c.trie.nodes
	d.sequences = d.sequences[:0]
	here := draftPlace{mode, d.newSequence(reading{})}
	// The run is the latest tokens, which all belong to one group.
	var run span
	var runSequence int32
	var runPending *terminalSet
	for at, end := origin, nodes[origin].end; at < end; {
		node := &nodes[at]
		if at != origin {
			here = d.path[node.depth-1]
			step := c.steps[c.modes[here.mode].blocks[node.last/stepBlock]+int32(node.last%stepBlock)]
			if step.next == stepUnknown {
				step = c.learn(here.mode, node.last)
			}
			if step.next < firstMode {
				if step.next == stepUndecided {
					s := &d.sequences[here.sequence]
					s.undecided = append(s.undecided, at)
				}
				at = node.end
				continue
			}
			if here.mode = step.next; step.yields != 0 {
				for _, lexeme := range c.yields[step.yields] {
					here.sequence = d.child(here.sequence, lexeme)
				}
			}
		}
		d.path[node.depth] = here
		at++
		if next := nodes[at].first; next != node.first {
			m := &c.modes[here.mode]
			if !m.knowsPending {
				c.learnPending(m)
			}
			if run.to != node.first || runSequence != here.sequence || runPending != m.pending {
				d.add(runSequence, runPending, run)
				run.from, runSequence, runPending = node.first, here.sequence, m.pending
			}
			run.to = next
		}
	}
	d.add(runSequence, runPending, run)
}

// pack lays the draft out breadth first, so that the children of a sequence are neighbours.
func (c *maskTables) pack(origin int32) *maskTable {
	drafts := c.draft.sequences
	groups := 0
	for i := range drafts {
		groups += len(drafts[i].groups)
	}
	t := &maskTable{origin: origin, sequences: make([]sequence, len(drafts)), groups: make([]tokenGroup, 0, groups)}
	order := append(make([]int32, 0, len(drafts)), 0)
	for i := range t.sequences {
		draft, s := &drafts[order[i]], &t.sequences[i]
		s.last = draft.last
		s.children, s.groups, s.undecided =
			after(order, draft.children), after(t.groups, draft.groups), after(t.undecided, draft.undecided)
		order, t.undecided = append(order, draft.children...), append(t.undecided, draft.undecided...)
		for _, g := range draft.groups {
			t.groups = append(t.groups, tokenGroup{g.pending, c.tokenSet(g.spans)})
		}
	}
	c.bytes += 128 + 28*len(t.sequences) + 16*len(t.groups) + 4*cap(t.undecided)
	return t
}

// after returns where the elements of more will stand once they are appended to have.
func after[A, B any](have []A, more []B) span {
	return span{int32(len(have)), int32(len(have) + len(more))}
}

func (c *maskTables) tokenSet(spans []span) *tokenSet {
	var hash uint64
	size := 0
	for _, s := range spans {
		hash, size = mix(hash, uint64(s.from)<<32|uint64(s.to)), size+int(s.to-s.from)
	}
	set := c.sets[hash]
	if set != nil {
		return set
	}
	set = &tokenSet{}
	// Adding a word of a mask costs about as much as adding a token of a list.
	if size > c.words {
		set.mask = make(Mask, c.words)
		for _, s := range spans {
			(&tokenSet{list: c.trie.sorted[s.from:s.to]}).addTo(set.mask)
		}
	} else {
		set.list = make([]int32, 0, size)
		for _, s := range spans {
			set.list = append(set.list, c.trie.sorted[s.from:s.to]...)
		}
	}
	c.sets[hash] = set
	c.bytes += 80 + 4*len(set.list) + 8*len(set.mask)
	return set
}
