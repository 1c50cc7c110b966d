package figure

import (
	"image/color"
	"math"
)

// labeller places names, one by one, so that none touches another or the edge,
// and each covers as little of the chart as it can.
type labeller struct {
	area    box
	taken   []box
	avoided []obstacle
}

// obstacle is a place that a label should not cover, and how many pixels of a
// detour that is worth.
type obstacle struct {
	point
	cost float64
}

func (l *labeller) avoidLine(points ...point) {
	const spacing = 6
	for i := 1; i < len(points); i++ {
		from, to := points[i], points[i-1]
		for at := 0.0; at < from.distance(to); at += spacing {
			l.avoided = append(l.avoided, obstacle{from.toward(from.angle(to), at), 25})
		}
	}
}

// place returns a label near a point, by preference in the direction outward,
// and with a line to it if it is far. It returns nothing if there is no room.
func (l *labeller) place(name string, c color.NRGBA, target point, outward float64) []shape {
	const near, directions = 5, 16
	halfWidth, halfHeight := textWidth(name)/2+2, smallSize/2+1.5
	best, least := box{}, math.Inf(1)
	for _, distance := range []float64{near, 14, 24, 36, 50} {
		for i := range directions {
			turn := math.Remainder(2*math.Pi*float64(i)/directions, 2*math.Pi)
			// The side or corner of the label that faces the target lies at the distance.
			edge, side := target.toward(outward+turn, distance), point{}.toward(outward+turn, 2)
			x, y := edge.x+halfWidth*min(max(side.x, -1), 1), edge.y+halfHeight*min(max(side.y, -1), 1)
			b := box{x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight}
			if cost := distance + 5*math.Abs(turn); cost < least {
				if cost += l.obstruction(b, target); cost < least {
					best, least = b, cost
				}
			}
		}
	}
	if math.IsInf(least, 1) || name == "" {
		return nil
	}
	l.taken = append(l.taken, best)
	shapes := []shape{polygon{best.corners(), faded(white, .75)}, text{at: best.middle(), text: name, size: smallSize, anchor: atMiddle, color: c}}
	if end := best.nearest(target); target.distance(end) > near+2 {
		shapes = append(shapes, line(faded(muted, .7), .6, target, end))
		l.avoidLine(target, end)
	}
	return shapes
}

// obstruction returns the cost of what a label, and the line to it, would cover.
func (l *labeller) obstruction(b box, target point) (cost float64) {
	if !l.area.holds(b) {
		return math.Inf(1)
	}
	end := b.nearest(target)
	for _, other := range l.taken {
		if b.overlaps(other) {
			return math.Inf(1)
		}
		for share := .2; share < 1; share += .2 {
			if p := (point{target.x + share*(end.x-target.x), target.y + share*(end.y-target.y)}); other.nearest(p) == p {
				cost += 20
			}
		}
	}
	around := box{b.left - 2, b.top - 2, b.right + 2, b.bottom + 2}
	for _, p := range l.avoided {
		if around.nearest(p.point) == p.point {
			cost += p.cost
		}
	}
	return cost
}
