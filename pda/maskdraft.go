package pda

import "slices"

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
func (c *maskTables) sort(e tableEntry) {
	d, nodes := &c.draft, c.trie.nodes
	// The run is the latest tokens, which all belong to one group.
	var run span
	var runSequence int32
	var runPending *terminalSet
	for at, end := e.node, nodes[e.node].end; at < end; {
		node, here, step := &nodes[at], draftPlace{}, e.step
		if at != e.node {
			here = d.path[node.depth-1]
			step = c.step(here.mode, node.last)
		}
		if step.next < firstMode {
			if step.next == stepUndecided {
				s := &d.sequences[here.sequence]
				s.undecided = append(s.undecided, at)
			}
			at = node.end
			continue
		}
		here.mode = step.next
		for _, lexeme := range c.yields[step.yields] {
			here.sequence = d.child(here.sequence, lexeme)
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
func (c *maskTables) pack(depth int32) *maskTable {
	drafts := c.draft.sequences
	groups := 0
	for i := range drafts {
		groups += len(drafts[i].groups)
	}
	t := &maskTable{depth: depth, sequences: make([]sequence, len(drafts)), groups: make([]tokenGroup, 0, groups)}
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
