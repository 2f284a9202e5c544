package jinja_test

import (
	"math/rand/v2"
	"strings"
)

// A generator makes random templates from a grammar. In a production, each
// capital letter after a $ stands for the productions under that letter.
type generator struct {
	*rand.Rand
	grammar map[byte][]string
}

func newGenerator(seed uint64) *generator {
	choices := func(text string) []string {
		parts := strings.Split(text, "¦")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		return parts
	}
	return &generator{rand.New(rand.NewPCG(seed, 0)), map[byte][]string{
		// The lower-case letters hold what ends a derivation.
		'n': choices(`0¦1¦2¦3¦-1¦-7¦10¦n¦0.5¦2.675¦-1.5¦1e-7¦1e15¦rate¦true¦false¦0.0¦123456789`),
		's': choices(`''¦'a'¦word¦' a b  c '¦'A-b_c d'¦'ß'¦'İǆ'¦"it's"¦'a,b,,c'¦','¦'1'¦' 1_0 '¦'-2.5e1'¦'x\n\ny\n'¦'<&>'¦'name'¦'kind'¦'zeta'¦'\x1c\u2028'`),
		'l': choices(`[]¦names¦numbers¦rows¦table¦(1, 'a')¦range(4)¦[[1, 2], [1], []]¦[none, 0, '']¦table.items()¦{'b': [1], 'A': {}}¦word`),
		'e': choices(`$n¦$s¦$l¦none¦missing¦$V`),
		'b': choices(`text¦{{ $V | default('?') }}¦{{ $V is defined }}¦{% set $V = $n %}`),
		'V': choices(`x¦y¦n`),
		'I': choices(`0¦1¦2¦3¦-1¦-2¦5¦8¦none¦true`),
		'O': choices(`+¦-¦*¦/¦//¦%¦**`),
		'C': choices(`==¦!=¦<¦<=¦>¦>=¦in¦not in¦and¦or¦~¦+¦*`),
		'T': choices(`defined¦undefined¦none¦true¦false¦boolean¦integer¦float¦number¦string¦mapping¦sequence¦iterable¦callable¦odd¦even¦lower¦upper`),
		'P': choices(`%s¦%r¦%d¦%5s¦%-5s¦%.2s¦%05d¦%+d¦% d¦%x¦%X¦%o¦%f¦%.0f¦%08.2f¦%-08.2f¦%e¦%g¦%.3g¦%05s¦%%`),
		'F': choices(`{}¦{0}¦{:5}¦{:>6}¦{:^6}¦{:_<4}¦{:04d}¦{:<04}¦{:+}¦{:,}¦{:,.2f}¦{:.1}¦{:08.3f}¦{:e}¦{:g}¦{:x}¦{:s}¦{{}}`),
		'N': choices(`$N $O $N¦($N $O $N)¦-$N¦+$N¦$N | abs¦$E | int¦$E | float¦$E | int($I)¦$N | round¦$N | round($I)¦$N | round($I, 'ceil')¦
			$N | round($I, 'floor')¦$L | length¦$L | sum¦$S.find($S)¦$S.rfind($S)¦$S.count($S)¦$L.count($E)¦$L.index($E)¦$n¦$n¦$n¦$n`),
		'S': choices(`$E | string¦$E | upper¦$E | lower¦$S | title¦$S | capitalize¦$S.title()¦$S.capitalize()¦$S | trim¦$S | trim($S)¦$S.rstrip($S)¦
			$S | center($I)¦$S.rjust($I)¦$S.zfill($I)¦$S | replace($S, $E)¦$S | replace($S, $S, $I)¦$S.replace($S, $S, $I)¦$S | indent($I, $I, $I)¦
			$S | indent($S)¦$S | truncate($I, $I, $S, $I)¦$E | tojson¦$E | tojson($I)¦$E | e¦$S | safe¦$S | reverse¦$L | join($S)¦$S.join($L)¦
			($E ~ $E)¦($S + $S)¦($S * $I)¦($S)[$I:$I]¦($S)[$I]¦('$P' % $E)¦('$P $P' % ($N, $E))¦'$P' | format($N)¦'$F'.format($N)¦'$F$F'.format($E, $S)¦
			$S.removesuffix($S)¦$s¦$s¦$s¦$s¦$s¦$s¦$s¦$s`),
		'L': choices(`[$E, $E]¦($E,)¦{$E: $E, $E: $E}¦$L | list¦$L | sort¦$L | sort($I, $I)¦$L | sort(attribute=$S)¦$L | reverse | list¦$L | reverse¦$L | unique | list¦
			$L | unique($I) | list¦$L | batch($I, $E) | list¦$L | select | list¦$L | select('$T') | list¦$L | reject('$T')¦$L | select('eq', $E) | list¦
			$L | map('string') | list¦$L | map('default', $E, true)¦$L | map(attribute=$E, default=$E) | list¦$L | selectattr($S) | list¦$L | groupby($E)¦
			$L | dictsort($I)¦$L | items | list¦($L)[$I:$I:$I]¦($L)[::$I]¦($L + $L)¦($L * $I)¦$S.split()¦$S.split($S, $I)¦$S.rsplit(none, $I)¦$S.split(none, $I)¦
			$S.rsplit($S, $I)¦$S.splitlines()¦$S.rpartition($S)¦range($I, $I, $I) | list¦dict($L)¦$l¦$l¦$l¦$l¦$l¦$l¦$l¦$l¦$l¦$l`),
		'E': choices(`$N¦$N¦$S¦$S¦$S¦$L¦$L¦$e¦$e¦$e¦$E $C $E¦($E $C $E $C $E)¦(not $E)¦($E if $E else $E)¦($E if $E)¦$E is $T¦($E) is not $T¦
			$E | default($E)¦$E | default($E, $E)¦$L | first¦$L | last¦$L | min¦$L | max($I)¦($E)[$E]¦($E).name¦table.get($E, $E)¦$S.startswith($E)¦$S.isdigit()`),
		'J': choices(`{% break %}¦{% continue %}¦{% if loop.first %}{% continue %}{% endif %}¦{{ loop.last }}¦{{ loop.revindex }}¦{{ loop.nextitem | d }}¦{{ loop.changed(x) }}¦$B`),
		'B': choices(`$B$B¦$B $B¦$B$B$B¦$b¦$b¦$b¦{{ $e }}¦{% set $V = $e %}¦{% set $V %}$B{% endset %}¦{% if $e %}$B{% endif %}¦{% if $e %}$B{% else %}$B{% endif %}¦
			{%- if $e -%} $B {%- elif $e +%} $B {% endif -%}¦{% for $V in $l %}$B$J$B{% endfor %}¦{% for $V in $l if $e %}$B$J{% else %}$B{% endfor %}¦
			{% with $V = $e %}$B{% endwith %}¦{% with $V = $V, $V = $e %}$B{% endwith %}¦{% filter upper %}$B{% endfilter %}¦{% set $V | replace('t', 3) %}$B{% endset %}¦
			{% macro m($V=$e) %}$B{% endmacro %}$B{{ m() }}¦{% macro m(x=$V, y=$V) %}$B{% endmacro %}{{ m($e) }}$B{{ m(y=$e) }}¦
			{% macro c() %}$B{{ caller($e) }}{% endmacro %}{% call($V) c() %}$B{% endcall %}¦{% include 'part' %}¦
			{% from 'macros' import sees with context %}$B{{ sees() }}¦{% do numbers.append($n) %}{{ numbers | length }}`),
	}}
}

func (g *generator) template() string {
	switch g.IntN(8) {
	case 0:
		return g.soup() + g.soup()
	case 1, 2:
		return g.derive("$B$B", 3)
	}
	return g.derive("{{ $E }}", 2+g.IntN(3))
}

func (g *generator) derive(production string, depth int) string {
	before, after, found := strings.Cut(production, "$")
	if !found {
		return production
	}
	symbol := after[0]
	if depth <= 0 && strings.IndexByte("NSLEB", symbol) >= 0 {
		symbol += 'a' - 'A'
	}
	choices := g.grammar[symbol]
	return before + g.derive(choices[g.IntN(len(choices))], depth-1) + g.derive(after[1:], depth)
}

// soup returns a few of the pieces that the lexer looks for, in any order.
func (g *generator) soup() string {
	pieces := []string{"{{", "}}", "{%", "%}", "{#", "#}", "{", "}", "-", "+", " ", "\n", "\r", "\r\n", "\u00a0", "\x1c",
		"raw", "endraw", "{% raw %}", "{% endraw %}", "{{ 1", "1 }}", "'", `\`, "n", "0", ".", "e", "_", "{{- n -}}"}
	var b strings.Builder
	for range g.IntN(6) {
		b.WriteString(pieces[g.IntN(len(pieces))])
	}
	return b.String()
}
