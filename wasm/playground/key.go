package playground

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"os"
	"path/filepath"
)

const (
	keyParameter = "key"
	// cookieSeconds is the longest that browsers keep a cookie.
	cookieSeconds = 400 * 24 * 60 * 60
)

// A key tells the playground's own user from the machine's others, who can reach its port too.
// A browser gets it from the printed address, and keeps it as a cookie.
type key string

// userKey returns the same key at each start, so that an open tab and a bookmark go on working.
// Where it cannot be kept, it lasts as long as the process.
func userKey() key {
	fresh := rand.Text()
	cache, err := os.UserCacheDir()
	if err != nil {
		return key(fresh)
	}
	path := filepath.Join(cache, "assay", "playground-key")
	if kept, _ := os.ReadFile(path); len(kept) == len(fresh) {
		return key(kept)
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path, []byte(fresh), 0o600)
	return key(fresh)
}

// cookieName differs by key, since a browser shares localhost's cookies with the ports that are forwarded from other machines.
func (k key) cookieName() string { return "assay-playground-" + string(k[:4]) }

func (k key) equals(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(k)) == 1
}

func (k key) isInAddress(r *http.Request) bool { return k.equals(r.URL.Query().Get(keyParameter)) }

func (k key) isInCookie(r *http.Request) bool {
	cookie, err := r.Cookie(k.cookieName())
	return err == nil && k.equals(cookie.Value)
}

// moveToCookie takes the key out of the page's address, from which shared links are made.
func (k key) moveToCookie(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{
		Name:     k.cookieName(),
		Value:    string(k),
		Path:     "/",
		MaxAge:   cookieSeconds,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	})
	http.Redirect(w, r, "/", http.StatusFound)
}
