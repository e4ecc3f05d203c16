package models

// configureLlama covers Llama 3, SmolLM2 and their fine-tunes.
func configureLlama(c *config) error {
	c.qkvBias, c.outputBias, c.mlpBias = c.AttentionBias, c.AttentionBias, c.MLPBias
	return nil
}
