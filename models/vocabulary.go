package models

// A TokenID indexes a Vocabulary.
type TokenID int32

// A Vocabulary says what each token means. It is read-only once built.
type Vocabulary struct {
	// Pieces holds each token's bytes, which need not be whole characters.
	// Control tokens and unused ids have none.
	Pieces []string
	// Ends lists the control tokens by which the model ends its text.
	Ends []TokenID
	// Markers holds the spellings of the control tokens, which must never reach the user.
	Markers []string
}
