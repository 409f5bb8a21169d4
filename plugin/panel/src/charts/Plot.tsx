import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { type Interval, short } from "../app/format";

const MARGIN = { left: 52, right: 12, top: 10, bottom: 38 };
const COLORS = ["#ff6d04", "#499cef", "#3fb950", "#d95fd0", "#d4a017", "#39c5cf", "#f85149", "#a371f7", "#a9825d"];

export interface Scale {
  title: string;
  range: Interval;
  isWhole?: boolean;
}

export type Place = (x: number, y: number) => [number, number];

export function colorOf(position: number): string {
  return COLORS[position % COLORS.length] ?? "gray";
}

/** With a little room at both ends. */
export function rangeOf(values: number[]): Interval {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const room = 0.05 * (high - low) || 0.05 * Math.abs(high) || 1;
  return [low - room, high + room];
}

function ticksOf({ range: [low, high], isWhole }: Scale): number[] {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const round = [1, 2, 5, 10].map((factor) => factor * power).find((step) => (high - low) / step <= 6) ?? power;
  const step = isWhole ? Math.max(round, 1) : round;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/** Axes and a grid. Its children get the function that turns values into pixels. */
export function Plot({
  x,
  y,
  height,
  children,
}: {
  x: Scale;
  y: Scale;
  height: number;
  children(place: Place): ReactNode;
}) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(400);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const right = width - MARGIN.right;
  const bottom = height - MARGIN.bottom;
  const shareOf = (value: number, [low, high]: Interval) => (value - low) / (high - low);
  const across = (value: number) => MARGIN.left + shareOf(value, x.range) * (right - MARGIN.left);
  const up = (value: number) => bottom - shareOf(value, y.range) * (bottom - MARGIN.top);
  return (
    <div ref={frame} className="po-plot">
      <svg width={width} height={height} role="img" aria-label={`${y.title} against ${x.title}`}>
        {ticksOf(x).map((tick) => (
          <g key={tick}>
            <line x1={across(tick)} x2={across(tick)} y1={MARGIN.top} y2={bottom} />
            <text x={across(tick)} y={bottom + 15} textAnchor="middle">
              {short(tick)}
            </text>
          </g>
        ))}
        {ticksOf(y).map((tick) => (
          <g key={tick}>
            <line x1={MARGIN.left} x2={right} y1={up(tick)} y2={up(tick)} />
            <text x={MARGIN.left - 6} y={up(tick) + 4} textAnchor="end">
              {short(tick)}
            </text>
          </g>
        ))}
        <text x={(MARGIN.left + right) / 2} y={height - 4} textAnchor="middle">
          {x.title}
        </text>
        <text transform={`translate(11 ${(MARGIN.top + bottom) / 2}) rotate(-90)`} textAnchor="middle">
          {y.title}
        </text>
        {children((xValue, yValue) => [across(xValue), up(yValue)])}
      </svg>
    </div>
  );
}

export function Line({ through, color, isDotted }: { through: [number, number][]; color: string; isDotted?: boolean }) {
  return <polyline points={through.join(" ")} stroke={color} strokeDasharray={isDotted ? "1 5" : undefined} />;
}

export function Legend({ entries }: { entries: [string, string][] }) {
  return (
    <div className="po-legend">
      {entries.map(([text, color]) => (
        <span key={text} className="po-key" style={{ "--color": color } as React.CSSProperties}>
          {text}
        </span>
      ))}
    </div>
  );
}
