import { type KeyboardEvent, useMemo, useState } from "react";
import { colorOf, Legend, Plot, rangeOf } from "./Plot";

export interface Point {
  id: string;
  x: number;
  y: number;
  value: string | null;
}

interface Props {
  points: Point[];
  /** The two values whose prompts make the axes. */
  axes: [string, string];
  chosen: string | null;
  onChoose(id: string): void;
}

const OTHER = "#999999";
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -25, PageUp: 25 };

export function Scatter({ points, axes, chosen, onChoose }: Props) {
  const ordered = useMemo(() => points.toSorted((one, other) => one.x - other.x), [points]);
  const [cursor, setCursor] = useState(0);

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    const point = ordered[cursor];
    if (step) setCursor(Math.min(Math.max(cursor + step, 0), ordered.length - 1));
    else if (event.key === "Enter" && point) onChoose(point.id);
    else return;
    event.preventDefault();
  }

  const x = { title: `cosine to “${axes[0]}”`, range: rangeOf(points.map((point) => point.x)) };
  const y = { title: `cosine to “${axes[1]}”`, range: rangeOf(points.map((point) => point.y)) };
  const colorFor = (value: string | null) =>
    value !== null && axes.includes(value) ? colorOf(axes.indexOf(value)) : OTHER;
  return (
    <>
      <Legend entries={[...axes.map((value): [string, string] => [value, colorFor(value)]), ["any other", OTHER]]} />
      <div
        className="po-scatter"
        role="slider"
        aria-label="Crops from left to right. Enter shows one."
        aria-valuemin={1}
        aria-valuemax={ordered.length}
        aria-valuenow={cursor + 1}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <Plot x={x} y={y} height={340}>
          {(place) =>
            ordered.map((point, position) => {
              const [cx, cy] = place(point.x, point.y);
              return (
                // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard reaches the points through the slider
                <circle
                  key={point.id}
                  cx={cx}
                  cy={cy}
                  r={point.id === chosen ? 7 : 4}
                  fill={colorFor(point.value)}
                  data-cursor={position === cursor}
                  data-chosen={point.id === chosen}
                  onClick={() => onChoose(point.id)}
                />
              );
            })
          }
        </Plot>
      </div>
    </>
  );
}
