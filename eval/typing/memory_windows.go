package typing

import "os"

// peakBytes is zero, since Windows does not report it for a process that has ended.
func peakBytes(*os.ProcessState) int64 { return 0 }
