package pda

import (
	"iter"
	"math/bits"
)

// A Value is what side checks know about a symbol on the stack, or about the enclosing scopes.
// It is immutable, and compared by hash. Its meaning belongs to the language.
type Value struct {
	Word  uint64 // usually the hash of a name
	Flags uint64
	List  *List
	Map   *Map
}

// Unfinished is the Word of a lexeme that is still being read. A side check that meets it
// must pass if some spelling would.
const Unfinished = ^uint64(0)

func (v *Value) hash() uint64 {
	return mix(mix(v.Word, v.Flags), mix(v.List.sum(), v.Map.sum()))
}

// mix is wyhash's folded multiplication. Equality rests on these 64-bit hashes: among the
// million states of a long run, a false match has a chance below one in ten million.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return hi ^ lo
}

// A List is an immutable stack of values. Nil is the empty list.
type List struct {
	Top  Value
	Rest *List
	hash uint64
}

// Push returns l with v on top.
func (l *List) Push(v Value) *List {
	return &List{Top: v, Rest: l, hash: mix(v.hash(), l.sum())}
}

func (l *List) sum() uint64 {
	if l == nil {
		return 0
	}
	return l.hash
}

// A Map is an immutable map from well-spread keys, such as hashes of names, to non-zero
// values. Nil is the empty map. It is a digital search tree: Get and Put take O(log n).
type Map struct {
	key, value uint64
	children   [2]*Map
	hash       uint64 // a sum, so the order of insertion does not matter
}

// Get returns the value of key, or zero.
func (m *Map) Get(key uint64) uint64 {
	for path := key; m != nil; path <<= 1 {
		if m.key == key {
			return m.value
		}
		m = m.children[path>>63]
	}
	return 0
}

// Put returns m with key set to value.
func (m *Map) Put(key, value uint64) *Map { return m.put(key, value, key) }

func (m *Map) put(key, value, path uint64) *Map {
	node := Map{key: key}
	if m != nil {
		node = *m
	}
	if node.key == key {
		node.value = value
	} else {
		node.children[path>>63] = node.children[path>>63].put(key, value, path<<1)
	}
	node.hash = mix(node.key, node.value) + node.children[0].sum() + node.children[1].sum()
	return &node
}

// All yields every key and value.
func (m *Map) All() iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) { m.visit(yield) }
}

func (m *Map) visit(yield func(uint64, uint64) bool) bool {
	return m == nil || yield(m.key, m.value) && m.children[0].visit(yield) && m.children[1].visit(yield)
}

func (m *Map) sum() uint64 {
	if m == nil {
		return 0
	}
	return m.hash
}
