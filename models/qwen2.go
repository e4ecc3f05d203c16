package models

// configureQwen2 covers Qwen2 and Qwen2.5, which are Llama with a bias on queries, keys and values.
func configureQwen2(c *config) error {
	if c.SlidingWindow {
		return unsupported("it uses sliding-window attention")
	}
	c.qkvBias = true
	return nil
}
