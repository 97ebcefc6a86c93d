package web

import (
	"slices"
	"sync"
	"time"
)

const (
	cachePages = 32
	cacheBytes = 32 << 20
	cacheLife  = 15 * time.Minute
)

// cache keeps the pages that were last used, so that the parts of one come from one download.
type cache struct {
	mu sync.Mutex
	// entries has the least recently used first.
	entries []cached
}

type cached struct {
	page
	key     string
	fetched time.Time
}

func (c *cache) get(key string, now time.Time) (page, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.take(key)
	if !ok || now.Sub(entry.fetched) > cacheLife {
		return page{}, false
	}
	c.entries = append(c.entries, entry)
	return entry.page, true
}

func (c *cache) put(key string, p page, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take(key)
	c.entries = append(c.entries, cached{p, key, now})
	for len(c.entries) > cachePages || c.size() > cacheBytes {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
}

func (c *cache) take(key string) (cached, bool) {
	at := slices.IndexFunc(c.entries, func(entry cached) bool { return entry.key == key })
	if at < 0 {
		return cached{}, false
	}
	entry := c.entries[at]
	c.entries = slices.Delete(c.entries, at, at+1)
	return entry, true
}

func (c *cache) size() (bytes int) {
	for _, entry := range c.entries {
		bytes += len(entry.text)
	}
	return bytes
}
