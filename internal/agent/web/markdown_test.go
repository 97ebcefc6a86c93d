package web

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func convert(source string) (string, bool) {
	return markdown(source, &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/page"})
}

func TestMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{"<title>A &amp; B</title><style>p{}</style><body><nav>menu</nav><p>One\n  two<p>Three<br>four<script>a<b</script>", "# A & B\n\nOne two\n\nThree\nfour"},
		{`<title>Site</title><H1>Top <a href="#top">¶</a></H1>text<hr><p hidden>no<p>yes`, "# Top\n\ntext\n\n---\n\nyes"},
		{"a<b> bold </b>and <em>so</em>, x<sup>2</sup> <code>a &lt; `b`</code> <b></b>1 < 2", "a **bold** and *so*, x^2 `` a < `b` `` 1 < 2"},
		{`<a href="../x?a=1&copy=2&amp;b=3">in</a> <a href='javascript:go()'>js</a> <img src=/i.png alt="A chart"><img src=/spacer.gif>`,
			"[in](https://example.com/x?a=1&copy=2&b=3) js ![A chart](https://example.com/i.png)"},
		{`<base href="https://example.org/v2/"><a href=a>a</a>`, "[a](https://example.org/v2/a)"},
		{`<a href=/card><h2>Card</h2><p>More</a>`, "## Card\n\nMore\n\n<https://example.com/card>"},
		{"<ul><li>a<ol start=9><li>b<li>c</ol><li><p>d<p>e</ul>after", "- a\n  9. b\n  10. c\n- d\n  \n  e\n\nafter"},
		{"<pre><code class='x language-go'>if a {\n\t<span>b</span>(\"```\")\n}\n</code></pre>", "````go\nif a {\n\tb(\"```\")\n}\n````"},
		{"<blockquote><p>a<p>b</blockquote>", "> a\n> \n> b"},
		{"<table><caption>Sizes</caption><thead><tr><th>A<th>B<tbody><tr><td>a|b</div><td><p>c<tr><td colspan=2>d<td>e</table>",
			"Sizes\n\n| A | B |  |\n| --- | --- | --- |\n| a\\|b | c |\n| d |  | e |"},
		{"<table><tr><td><h2>Layout</h2><tr><td>text</table>", "## Layout\n\ntext"},
		{`<svg><title>icon</title></svg>so <math alttext="a^2"><mi>a</mi></math><dl><dt>term<dd>meaning</dl>`, "so a^2\n\nterm\n\nmeaning"},
		{strings.Repeat("<div>", 5000) + "deep<script>no</script>", "deep"},
	} {
		if got, _ := convert(c[0]); got != c[1] {
			t.Errorf("%.200s\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestLinksAndTagsAreBounded(t *testing.T) {
	text, cut := convert(`<base href="/` + strings.Repeat("x", 4000) + `/">` + strings.Repeat("<a href=a>a</a>", 2000))
	if !cut || len(text) > maxBodyBytes {
		t.Errorf("got %d bytes, cut %v", len(text), cut)
	}
	if text, cut = convert("kept" + strings.Repeat("</i>", maxTags) + "<p>lost"); text != "kept" || !cut {
		t.Errorf("got %q, cut %v", text, cut)
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("<table><tr><tr><td colspan=-1><a href='&#x;&'>é<ul><li><pre>`</table><math><!--")
	f.Fuzz(func(t *testing.T, source string) {
		if decoded, err := decode([]byte(source), "text/html"); err == nil {
			if text, _ := convert(decoded); !utf8.ValidString(text) {
				t.Errorf("got %q", text)
			}
		}
	})
}
