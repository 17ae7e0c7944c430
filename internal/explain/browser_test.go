package explain

import (
	"context"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
)

const attack = `</code></script></style></title><img src=x onerror="document.title='run'"><!-- {{.}} &lt; ]]>`

const hostileSystem = `# ` + attack + `
param n : n >= 1;
input onerror : { i | 0 <= i < n } of real;
output script : { i | 0 <= i < n } of real;
script[i] = case
  { i | i = 0 } : onerror[i];
  { i | i > 0 } : script[i-1] + onerror[i]; # ` + attack + `
esac;`

const hostileLoop = `/* ` + attack + `
   <script>document.title = "run"</script> */
void style(int n, const double *x, double *y) {
	for (int i = 1; i < n; i++) y[i] = y[i-1] * x[i]; // ` + attack + `
}`

// tab is a page of headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	binary, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH, so the page is not tested in a browser")
	}
	// Chromedp adds --no-sandbox for root alone, and its defaults turn off background networking.
	const patience = 5 * time.Minute
	ctx, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(binary), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	ctx, stop = context.WithTimeout(ctx, patience)
	t.Cleanup(stop)
	check(t, chromedp.Do(ctx))
	return ctx
}

func (b tab) open(source string) {
	path := filepath.ToSlash(written(b.t, "page.html", html(b.t, pageOf(b.t, source))))
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}
	check(b.t, chromedp.Do(b.ctx, chromedp.Navigate(address.String())))
}

// list returns the strings that some JavaScript gives, in which all(selector) is an array of elements.
func (b tab) list(script string) []string {
	b.t.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](
		`{ const all = selector => [...document.querySelectorAll(selector)]; `+script+` }`))
	check(b.t, err)
	return found
}

func (b tab) expect(what, script string, want ...string) {
	b.t.Helper()
	if diff := cmp.Diff(append([]string{}, want...), b.list(script)); diff != "" {
		b.t.Errorf("%s: %s", what, diff)
	}
}

// follow clicks a link, and waits until its target is in view.
func (b tab) follow(selector string) {
	b.t.Helper()
	b.list(`all('` + selector + `')[0].click(); []`)
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](`(target => {
		const top = target?.getBoundingClientRect().top;
		return target?.checkVisibility() && top >= 0 && top < innerHeight;
	})(document.querySelector(":target"))`, chromedp.WithPollingInterval(20*time.Millisecond)))
	check(b.t, err)
}

func TestInBrowser(t *testing.T) {
	ctx := startChromium(t)

	t.Run("source text stays text", func(t *testing.T) {
		b, name := tab{t, ctx}, `<img src=x onerror='x'>"&`
		if runtime.GOOS == "windows" {
			name = `'&lt;`
		}
		for file, text := range map[string]string{name + ".sys": hostileSystem, name + ".c": hostileLoop} {
			b.open(written(t, file, text))
			b.expect("the source", `all("#source .line code").map(e => e.textContent)`, strings.Split(text, "\n")...)
			b.expect("the file's name", `all("header p code").map(e => e.textContent)`, file)
			b.expect("active elements", `all("script, style, img, [onerror], [src], link").map(e => e.localName)`,
				"style", "script")
			b.expect("what was fetched", `performance.getEntriesByType("resource").map(e => e.name)`)
		}
	})

	t.Run("it fits narrow and wide windows", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(inCorpus("thesis/polynomial.sys"))
		b.list(`all("#passes details, #ways details").forEach(e => e.open = true); []`)
		for _, width := range []int64{340, 1400} {
			check(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)))
			b.expect("what sticks out", `all("html, .card, .listing, summary").
				filter(e => e.scrollWidth > e.clientWidth).map(e => e.className || e.localName)`)
			b.expect("labels wider than their boxes", `all(".node").
				filter(e => e.querySelector("text").getBBox().width > e.querySelector("rect").getBBox().width).
				map(e => e.textContent)`)
		}
	})

	t.Run("links lead from an equation to its Go and back", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(inCorpus("core/ema.sys"))
		line := b.list(`all("#source .line.scan").map(e => e.id)`)
		b.follow(`#source .line.scan .jump`)
		b.follow(`:target a[href$="AVX2"]`)
		b.expect("the method", `all(":target + a .c").map(e => e.textContent.split(" ")[1].slice(-4))`, "AVX2")
		b.follow(`:target ~ a`)
		b.expect("the equation", `all(":target").map(e => e.id)`, line...)
	})
}
