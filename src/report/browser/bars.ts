import uPlot from 'uplot';
import { type BarPlot, paletteColour } from '../write/html/plot.js';
import { AXIS_STYLE, axisTicks } from './axes.js';
import { onHover } from './hover.js';

// uPlot's enums exist only as types.
/* oxlint-disable typescript/no-unsafe-enum-assignment */
const [BOTTOM, LEFT] = [2 as uPlot.Axis.Side, 3 as uPlot.Axis.Side];
const AS_COLOUR = 3 as uPlot.Series.BarsPathBuilderFacetUnit;
/* oxlint-enable typescript/no-unsafe-enum-assignment */

function drawErrorBars(chart: uPlot, { bars }: BarPlot): void {
  const path = new Path2D();
  const cap = 4 * uPlot.pxRatio;
  bars.forEach(({ value, error }, i) => {
    if (value === null || !error) return;
    const y = Math.round(chart.valToPos(i, 'x', true));
    const ends = [Math.max(value - error, 0), value + error].map((end) => Math.round(chart.valToPos(end, 'y', true)));
    path.moveTo(ends[0]!, y);
    path.lineTo(ends[1]!, y);
    for (const x of ends) {
      path.moveTo(x, y - cap);
      path.lineTo(x, y + cap);
    }
  });
  const { ctx } = chart;
  ctx.save();
  ctx.strokeStyle = getComputedStyle(document.body).color;
  ctx.lineWidth = 1.5 * uPlot.pxRatio;
  ctx.stroke(path);
  ctx.restore();
}

/** Draws only the bars. The names and values on either side are HTML text. */
export function drawBars(container: HTMLElement, plot: BarPlot, width: number, height: number): uPlot {
  const { bars } = plot;
  const max = bars.reduce((high, { value, error }) => Math.max(high, (value ?? 0) + (error ?? 0)), 0);
  const colours = { unit: AS_COLOUR, values: (): string[] => bars.map(({ colour }) => paletteColour(colour)) };
  const paths = uPlot.paths.bars!({
    size: [0.62, 16],
    radius: 0.15,
    disp: { fill: colours, stroke: colours },
  });
  const options: uPlot.Options = {
    width,
    height,
    padding: [0, 14, 0, 4],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, ori: 1, dir: -1, range: () => [-0.5, bars.length - 0.5] },
      y: { ori: 0, dir: 1, range: () => [0, (max || 1) * 1.02] },
    },
    axes: [
      { show: false, side: LEFT },
      { ...AXIS_STYLE, ...axisTicks({ label: '', unit: '' }), side: BOTTOM, size: 22, space: 48 },
    ],
    series: [{}, { paths, width: 0, fill: paletteColour(0), points: { show: false } }],
    hooks: { draw: [(chart) => drawErrorBars(chart, plot)] },
  };
  const chart = new uPlot(options, [bars.map((_, i) => i), bars.map(({ value }) => value)], container);
  onHover(chart.over, (_, top) => bars[Math.floor((top / chart.over.clientHeight) * bars.length)]?.hint);
  return chart;
}
