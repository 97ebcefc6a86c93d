package web

import (
	"strconv"
	"strings"
)

// spanColumns is how many of a table's columns a cell can span, or reach down in.
const spanColumns = 64

type cell struct {
	*node
	column int
}

// table prints one that only lays out the page as the blocks that it holds.
func (c *converter) table(n *node) {
	if n.holdsLayout || c.oneLine {
		c.children(n)
		return
	}
	g := grid{}
	if n.walk(g.add); len(g.rows) < 2 || g.width == 0 {
		c.children(n)
		return
	}
	c.children(&node{children: g.outside})
	c.separate(blockGap)
	c.withoutMarks(func() {
		c.row(g.rows[0], g.width)
		c.put(strings.Repeat("| --- ", g.width) + "|")
		for _, row := range g.rows[1:] {
			c.row(row, 0)
		}
	})
}

func (c *converter) row(cells []cell, width int) {
	if len(cells)+width == 0 || c.done() {
		return
	}
	c.separate(lineGap)
	c.put("|")
	column := 0
	endCells := func(before int) {
		for ; column < before; column++ {
			c.separate(spaceGap)
			c.put("|")
		}
	}
	for _, cell := range cells {
		endCells(cell.column)
		c.separate(spaceGap)
		c.inCell = true
		c.onOneLine(func() { c.children(cell.node) })
		c.inCell = false
		endCells(cell.column + 1)
	}
	endCells(width)
	c.separate(lineGap)
}

// grid puts each cell under its own heading, whatever the cells before it span.
type grid struct {
	rows [][]cell
	// outside is what stands in no cell, such as the caption.
	outside     []*node
	next, width int
	// takenUntil is the last row, counted from 1, that a cell fills in each column.
	takenUntil [spanColumns]int
}

func (g *grid) add(n *node) (enter bool) {
	switch {
	case n.unread():
	case n.tag == "tr":
		g.startRow()
		return true
	case n.tag == "td", n.tag == "th":
		g.addCell(n)
	case n.tag == "", n.tag == "caption":
		g.outside = append(g.outside, n)
	default:
		return true
	}
	return false
}

func (g *grid) startRow() { g.rows, g.next = append(g.rows, nil), 0 }

func (g *grid) addCell(n *node) {
	if len(g.rows) == 0 {
		g.startRow()
	}
	row := len(g.rows)
	for g.next < spanColumns && g.takenUntil[g.next] >= row {
		g.next++
	}
	g.rows[row-1] = append(g.rows[row-1], cell{n, g.next})
	across, _ := strconv.Atoi(n.attr("colspan"))
	down, _ := strconv.Atoi(n.attr("rowspan"))
	g.width = max(g.width, g.next+1)
	for range max(min(across, spanColumns-g.next), 1) {
		if g.next < spanColumns {
			g.takenUntil[g.next] = row - 1 + min(down, maxNodes)
		}
		g.next++
	}
}
