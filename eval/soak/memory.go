package soak

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
)

// Memory is a measure of this process after a collection.
type Memory struct {
	Heap       int // bytes
	Resident   int // bytes, which include those of C libraries; zero except on Linux
	Goroutines int
}

func measure() Memory {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var size, resident int
	pages, _ := os.ReadFile("/proc/self/statm") // Without it, the figure stays zero.
	_, _ = fmt.Sscan(string(pages), &size, &resident)
	return Memory{Heap: int(stats.HeapAlloc), Resident: resident * os.Getpagesize(), Goroutines: runtime.NumGoroutine()}
}

// growth fails if even the least of the last quarter's samples is well above the most of the first half's.
func growth(samples []Memory) error {
	if len(samples) < 4 {
		return errors.New("the run was too short to say whether memory is flat")
	}
	check := func(name string, slack int, figure func(Memory) int) error {
		var figures []int
		for _, sample := range samples {
			figures = append(figures, figure(sample))
		}
		early, late := slices.Max(figures[:len(figures)/2]), slices.Min(figures[len(figures)*3/4:])
		if late > early+early/10+slack {
			return fmt.Errorf("%s grew from %d to %d", name, early, late)
		}
		return nil
	}
	return errors.Join(
		check("the heap", 4<<20, func(m Memory) int { return m.Heap }),
		check("resident memory", 64<<20, func(m Memory) int { return m.Resident }),
		check("the number of goroutines", 8, func(m Memory) int { return m.Goroutines }),
	)
}
