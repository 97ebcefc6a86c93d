package code

import (
	"regexp"
	"strings"
	"sync"
)

// elision matches a comment that stands where code was left out.
var elision = sync.OnceValue(func() *regexp.Regexp {
	const code = `(code|file|functions?|methods?|implementations?|imports|declarations|package|module|class)`
	const dots = `(\.\.\.|…)`
	return regexp.MustCompile(`(?i)^\W*` + dots + `\W*$` +
		`|^\W*` + dots + `.*\b(existing|rest|remaining|other|previous|unchanged|same|omitted)\b` +
		`|^\W*(the )?(rest|remainder|everything else)( is| remains| stays)? (unchanged|the same|as before|omitted)` +
		`|^\W*(the )?(rest|remainder) of (the |your )?` + code + `\W*($|(is |are |remains? |stays? )?(unchanged|the same|as before|omitted|here|goes))` +
		`|^\W*(all |the )?(other|remaining|existing|previous) ` + code + `\W*($|(is |are |remains? |stays? )?(unchanged|the same|as before|omitted|here|go))` +
		`|^\W*(unchanged|same as before|as before)\W*$|omitted for brevity` +
		`|(其余|其他|其它|以下|剩余)的?(代码|函数|方法|部分|内容)?(保持)?(不变|省略|同上)|此处省略|省略(其余|其他)`)
})

// unfinished matches a comment that admits to work left undone.
var unfinished = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(TODO|FIXME)\b|(?i:^\W*(todo\b\s*:|placeholder\W*$|placeholder (implementation|logic|for (the )?(actual|real))` +
		`|implement (me|this)\b|not (yet )?implemented)|(code|logic|implementation) (goes )?here\W*$)|待实现`)
})

func elisionProblem(file string, line int, comment string) Problem {
	return Problem{file, line, "this comment stands in for code; write all the code out", strings.TrimSpace(comment)}
}
