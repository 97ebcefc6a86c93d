package config

// SearchKey is the key for Brave's search API, from the environment or else .env. It may be empty.
func (s *Sources) SearchKey() string { return s.foreign(Setting{}, "BRAVE_API_KEY").Text }
