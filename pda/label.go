package pda

// A Label names the grammar rule that the automaton is reading: CODEP's "state".
type Label uint16
