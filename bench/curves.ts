const PANEL = { width: 420, height: 260, left: 50, right: 20, top: 36, bottom: 44 };
const COLOURS = ['#0b6bcb', '#c2410c', '#6b7280'];
const DECADES_MS = [100, 1000, 10_000, 100_000];
const POINTS = 200;

function x(lagMs: number): number {
  const share = Math.min(1, Math.max(0, (Math.log10(lagMs) - 2) / 3));
  return PANEL.left + share * (PANEL.width - PANEL.left - PANEL.right);
}

function y(share: number): number {
  return PANEL.height - PANEL.bottom - share * (PANEL.height - PANEL.top - PANEL.bottom);
}

function curve([name, lagsMs]: [string, number[]], index: number): string {
  const points = Array.from({ length: POINTS + 1 }, (_, step) => {
    const lagMs = lagsMs[Math.round((step / POINTS) * (lagsMs.length - 1))] ?? 0;
    return `${x(Math.max(1, lagMs)).toFixed(1)},${y(step / POINTS).toFixed(1)}`;
  });
  return `<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS[index]}" stroke-width="2"/>
<text x="${PANEL.left + index * 120}" y="${PANEL.height - 6}" fill="${COLOURS[index]}">— ${name}</text>`;
}

function panel([title, curves]: [string, Record<string, number[]>], index: number): string {
  const columns = DECADES_MS.map(
    (ms) =>
      `<path d="M${x(ms)} ${y(0)}V${y(1)}" stroke="#ddd"/><text x="${x(ms)}" y="${y(0) + 16}" text-anchor="middle">${ms / 1000} s</text>`,
  );
  const rows = [0, 0.5, 1].map(
    (share) =>
      `<path d="M${x(100)} ${y(share)}H${x(1e5)}" stroke="#ddd"/><text x="${x(100) - 6}" y="${y(share) + 4}" text-anchor="end">${share * 100}%</text>`,
  );
  const parts = [`<text x="${PANEL.left}" y="20" font-weight="bold">${title}</text>`, ...columns, ...rows];
  return `<g transform="translate(${index * PANEL.width})">\n${[...parts, ...Object.entries(curves).map(curve)].join('\n')}\n</g>`;
}

/** The share of each herd that has reached its handler, against the time since its instant, on a log scale. */
export function drawCurves(herds: Record<string, Record<string, number[]>>): string {
  const width = PANEL.width * Object.keys(herds).length;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${PANEL.height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
${Object.entries(herds).map(panel).join('\n')}
</svg>\n`;
}
