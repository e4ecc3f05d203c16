package typing

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// Plot draws, as SVG, the share of each side's requests that is answered within a given time.
// Type-through is left out.
func (r *Report) Plot() string {
	const left, right, top, bottom, decades = 60.0, 620.0, 20.0, 300.0, 4
	x := func(ms float64) float64 { return left + (right-left)*min(max(math.Log10(ms), 0), decades)/decades }
	y := func(share float64) float64 { return bottom - (bottom-top)*share }
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 350" font-family="sans-serif" font-size="13">`)
	add(`<rect width="650" height="350" fill="white"/>`)
	for ms := 1.0; ms <= math.Pow10(decades); ms *= 10 {
		add(`<path d="M%.0f %.0fV%.0f" stroke="#ddd"/><text x="%.0f" y="%.0f" text-anchor="middle">%.0f</text>`, x(ms), top, bottom, x(ms), bottom+18, ms)
	}
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 0.95} {
		add(`<path d="M%.0f %.0fH%.0f" stroke="#ddd"/><text x="%.0f" y="%.0f" text-anchor="end">%.0f%%</text>`, left, y(share), right, left-8, y(share)+4, 100*share)
	}
	add(`<text x="%.0f" y="%.0f" text-anchor="middle">milliseconds from key to reply</text>`, (left+right)/2, bottom+40)
	colours := []string{"#0b62d6", "#d1495b", "#2a9d8f", "#e09f3e", "#7b5ea7", "#555"}
	for i, side := range r.Sides {
		var points []string
		latencies := side.Classes[NotTypeThrough].Latencies
		for n, ms := range latencies {
			points = append(points, fmt.Sprintf("%.0f,%.0f", x(ms), y(float64(n+1)/float64(len(latencies)))))
		}
		colour := colours[i%len(colours)]
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(points, " "), colour)
		add(`<text x="%.0f" y="%.0f" fill="%s">%s</text>`, left+12, top+36+18*float64(i), colour, html.EscapeString(side.Name))
	}
	add(`</svg>`)
	return b.String()
}
