package models

// A minHeap is a binary heap of packed keys. container/heap would allocate for each key that passes through it.
type minHeap []uint64

// establish orders keys that were appended, in linear time.
func (h minHeap) establish() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h *minHeap) push(key uint64) {
	keys := append(*h, key)
	for i := len(keys) - 1; i > 0 && keys[i] < keys[(i-1)/2]; i = (i - 1) / 2 {
		keys[i], keys[(i-1)/2] = keys[(i-1)/2], keys[i]
	}
	*h = keys
}

func (h *minHeap) pop() uint64 {
	keys := *h
	least, last := keys[0], len(keys)-1
	keys[0], *h = keys[last], keys[:last]
	h.sink(0)
	return least
}

func (h minHeap) sink(i int) {
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1] < h[child] {
			child++
		}
		if h[i] <= h[child] {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}
