package report

import (
	"bytes"
	"image/color"
	"math"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A Chart compares contenders. The first series stands out.
type Chart struct {
	Title, X, Y string
	// Ticks names the x positions 0, 1, 2... Without it the x axis is logarithmic.
	Ticks   []string
	LogY    bool
	FormatY func(float64) string // Count if nil
	Series  []Series
}

// A Series is one contender's figures. Bars need no X.
type Series struct {
	Name string
	X, Y []float64
}

// SeriesOver makes a series for each contender, with a point for each cell.
func SeriesOver(r *measure.Results, cells []measure.Cell, x func(measure.Cell) int, y func(c measure.Cell, contender string) float64) (all []Series) {
	cells = slices.SortedFunc(slices.Values(cells), func(a, b measure.Cell) int { return x(a) - x(b) })
	for _, contender := range r.In(cells) {
		series := Series{Name: contender}
		for _, cell := range cells {
			series.X = append(series.X, float64(x(cell)))
			series.Y = append(series.Y, y(cell, contender))
		}
		all = append(all, series)
	}
	return all
}

const (
	chartWidth  = 660
	panelHeight = 290
	legendWidth = 92
	margin      = 10
)

// Okabe and Ito's colours, which colour-blind readers can tell apart, and three more.
var palette = []uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x999999, 0xd55e00, 0x56b4e9, 0x000000, 0xc9bd1a, 0x6a3d9a, 0x8c564b}

func seriesColor(i int) color.Color {
	rgb := palette[i%len(palette)]
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// SaveBars writes an SVG file with a group of bars at each tick, and the first
// series' figure above each group. The figures are ratios.
func SaveBars(path string, c Chart) error {
	p, legend := c.newPlot(), newLegend()
	width := min(24, (chartWidth-legendWidth-70)*0.8/vg.Length(len(c.Ticks)*len(c.Series)))
	for i, series := range c.Series {
		bars, err := plotter.NewBarChart(plotter.Values(series.Y), width)
		if err != nil {
			return err
		}
		bars.Color, bars.LineStyle.Width = seriesColor(i), 0
		bars.Offset = width * (vg.Length(i) - vg.Length(len(c.Series)-1)/2)
		p.Add(bars)
		legend.Add(series.Name, bars)
	}
	labels, err := groupLabels(c.Series)
	if err != nil {
		return err
	}
	p.Add(labels)
	p.Y.Max *= 1.06
	p.Y.Tick.Marker = plot.TickerFunc(wholeTicks)
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/8, -0.7, draw.YTop
	return save(path, legend, p)
}

func wholeTicks(_, high float64) (ticks []plot.Tick) {
	for value := 0.0; value <= high; value += math.Ceil(high / 10) {
		ticks = append(ticks, plot.Tick{Value: value, Label: Count(value) + "×"})
	}
	return ticks
}

func groupLabels(all []Series) (*plotter.Labels, error) {
	var points plotter.XYLabels
	for i, figure := range all[0].Y {
		height := figure
		for _, series := range all {
			height = max(height, series.Y[i])
		}
		points.XYs = append(points.XYs, plotter.XY{X: float64(i), Y: height})
		points.Labels = append(points.Labels, Ratio(figure)+"×")
	}
	labels, err := plotter.NewLabels(points)
	if err != nil {
		return nil, err
	}
	labels.Offset = vg.Point{Y: 3}
	for i := range labels.TextStyle {
		style := &labels.TextStyle[i]
		style.Font, style.Color, style.XAlign = sans(9), seriesColor(0), draw.XCenter
	}
	return labels, nil
}

// SaveLines writes an SVG file with a panel for each chart, two to a row. The
// charts must have the same series.
func SaveLines(path string, charts ...Chart) error {
	var panels []*plot.Plot
	var legend plot.Legend
	for _, c := range charts {
		p := c.newPlot()
		legend = newLegend()
		for i, series := range c.Series {
			points := make(plotter.XYs, len(series.X))
			for j := range points {
				points[j] = plotter.XY{X: series.X[j], Y: series.Y[j]}
				if c.LogY {
					points[j].Y = max(series.Y[j], 1)
				}
			}
			line, err := plotter.NewLine(points)
			if err != nil {
				return err
			}
			line.Color, line.Width = seriesColor(i), 1.4
			if i == 0 {
				line.Width = 2.6
			}
			p.Add(line)
			legend.Add(series.Name, line)
		}
		if c.Ticks == nil {
			logarithmic(&p.X, Count)
		}
		if c.LogY {
			p.Y.Min, p.Y.Max = math.Pow10(int(math.Log10(p.Y.Min))), p.Y.Max*1.2
			logarithmic(&p.Y, c.formatY)
		} else {
			p.Y.Min, p.Y.Max = 0, p.Y.Max*1.05
		}
		panels = append(panels, p)
	}
	return save(path, legend, panels...)
}

func (c Chart) formatY(y float64) string {
	if c.FormatY != nil {
		return c.FormatY(y)
	}
	return Count(y)
}

func (c Chart) newPlot() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.X, c.Y
	p.Title.TextStyle.Font, p.Title.Padding = sans(12), 8
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(10), sans(9), 4
	}
	p.Y.Tick.Marker = relabel(plot.DefaultTicks{}, c.formatY)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 0xc4}
	p.Add(grid)
	if c.Ticks != nil {
		p.NominalX(c.Ticks...)
	}
	return p
}

func logarithmic(axis *plot.Axis, format func(float64) string) {
	if axis.Min == axis.Max {
		axis.Max *= 10
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, relabel(plot.LogTicks{}, format)
}

// relabel keeps only the major ticks that are in range.
func relabel(ticker plot.Ticker, format func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := slices.DeleteFunc(ticker.Ticks(low, high), func(t plot.Tick) bool { return t.IsMinor() || t.Value < low || t.Value > high })
		for i := range ticks {
			ticks[i].Label = format(ticks[i].Value)
		}
		return ticks
	})
}

func newLegend() plot.Legend {
	legend := plot.NewLegend()
	legend.TextStyle.Font, legend.Padding, legend.ThumbnailWidth = sans(10), 5, 16
	legend.Top, legend.Left, legend.YOffs = true, true, -34
	return legend
}

// save puts the legend beside the panels, where it can cover nothing. The page
// is white so that the chart also reads on a dark one.
func save(path string, legend plot.Legend, panels ...*plot.Plot) error {
	tiles := draw.Tiles{Cols: min(2, len(panels)), Rows: (len(panels) + 1) / 2, PadX: 2 * margin, PadY: 2 * margin}
	svg := vgsvg.New(chartWidth, panelHeight*vg.Length(tiles.Rows))
	page := draw.New(svg)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for i, p := range panels {
		p.Draw(tiles.At(draw.Crop(page, margin, -legendWidth-margin, margin, -margin), i%tiles.Cols, i/tiles.Cols))
	}
	legend.Draw(draw.Crop(page, chartWidth-legendWidth, 0, 0, 0))
	var file bytes.Buffer
	if _, err := svg.WriteTo(&file); err != nil {
		return err
	}
	// Few readers have Liberation Sans. Arial has the same widths.
	portable := bytes.ReplaceAll(file.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))
	return os.WriteFile(path, portable, 0o644)
}
