// The script inside an HTML report. Only the charts near the screen exist, so that thousands open as fast as a few.
import type uPlot from 'uplot';
import type { LinePlot, Plot } from '../write/html/plot.js';
import { drawBars } from './bars.js';
import { drawLines, singleOut, tableOf } from './lines.js';

const plots: Plot[] = JSON.parse(document.querySelector('#plots')!.textContent);
const hosts = [...document.querySelectorAll<HTMLElement>('[data-plot]')];
const charts = new Map<HTMLElement, uPlot>();
const near = new Set<HTMLElement>();
const print = matchMedia('print');
const root = document.documentElement;

const plotOf = (host: HTMLElement): Plot => plots[Number(host.dataset.plot)]!;

function update(): void {
  const wanted = print.matches || root.classList.contains('printing') ? new Set(hosts) : near;
  for (const [host, chart] of charts) {
    if (wanted.has(host)) continue;
    chart.destroy();
    charts.delete(host);
  }
  // All are measured before any is drawn, or each would cost a layout.
  const sizes = [...wanted].map((host) => ({ host, width: host.clientWidth, height: host.clientHeight }));
  for (const { host, width, height } of sizes) {
    const [plot, chart] = [plotOf(host), charts.get(host)];
    if (width === 0 || (chart?.width === width && chart.height === height)) continue;
    if (chart) chart.setSize({ width, height });
    else
      charts.set(
        host,
        plot.kind === 'bars' ? drawBars(host, plot, width, height) : drawLines(host, plot, width, height),
      );
  }
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) near[isIntersecting ? 'add' : 'delete'](target as HTMLElement);
    update();
  },
  { rootMargin: '1500px' },
);

// A short report is drawn whole, so that a screenshot of the full page has all of it.
const MOST_DRAWN_AT_ONCE = 80;
for (const host of hosts) {
  if (hosts.length > MOST_DRAWN_AT_ONCE) watcher.observe(host);
  else near.add(host);
}
update();
addEventListener('resize', update);

/** Error bars have the colour of the text. */
function restyle(): void {
  update();
  for (const chart of charts.values()) chart.redraw(false, true);
}
print.addEventListener('change', restyle);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', restyle);

// No script runs once the pages are laid out, so the charts are given the paper's width beforehand.
for (const event of ['beforeprint', 'afterprint']) {
  addEventListener(event, () => {
    root.classList.toggle('printing', event === 'beforeprint');
    restyle();
  });
}

for (const legend of document.querySelectorAll<HTMLElement>('.legend')) {
  const point = (target: EventTarget | null): void => {
    const chart = charts.get(legend.previousElementSibling as HTMLElement);
    if (chart)
      singleOut(
        chart,
        [...legend.children].findIndex((entry) => entry.contains(target as Node | null)),
      );
  };
  legend.addEventListener('mouseover', ({ target }) => point(target));
  legend.addEventListener('mouseleave', () => point(null));
}

for (const details of document.querySelectorAll<HTMLElement>('[data-points]')) {
  const fill = (): void => details.lastElementChild!.append(tableOf(plots[Number(details.dataset.points)] as LinePlot));
  details.addEventListener('toggle', fill, { once: true });
}
