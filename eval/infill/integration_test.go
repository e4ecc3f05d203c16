//go:build integration

package infill

import "testing"

func TestPython(t *testing.T)  { checkRun(t, "python", "email", 150) }
func TestPython2(t *testing.T) { checkRun(t, "python2", "email", 150) }
func TestJava(t *testing.T)    { checkRun(t, "java", "", 150) }
