package lex

// HashByte extends the hash of a name, which starts as zero, by one byte.
// The high bits are the well-spread ones, as pda.Map wants.
func HashByte(hash uint64, b byte) uint64 {
	return (hash ^ hash>>32 ^ uint64(b)) * 0x9e3779b97f4a7c15
}

// Hash returns the hash of a whole name.
func Hash(name string) uint64 {
	var hash uint64
	for _, b := range []byte(name) {
		hash = HashByte(hash, b)
	}
	return hash
}
