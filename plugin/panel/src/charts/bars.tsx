// Bars are as wide as their parent, so their positions are percentages.

import type { ReactNode } from "react";
import { along, count, type Interval } from "../app/format";
import type { Cause } from "../app/report";

interface Measured {
  share: number;
  interval?: Interval | null;
  /** What to hold it against. */
  mark?: number | null;
  tone?: "bad" | "good" | "plain" | "absent";
}

export function Bar({ share, interval, mark, tone = "bad" }: Measured) {
  return (
    <svg className="po-bar" data-tone={tone} height="18" aria-hidden>
      <rect className="po-track" y="4" width="100%" height="10" rx="3" />
      <rect className="po-fill" y="4" width={along(share)} height="10" rx="3" />
      {interval && (
        <g className="po-whisker">
          <line x1={along(interval[0])} x2={along(interval[1])} y1="9" y2="9" />
          <line x1={along(interval[0])} x2={along(interval[0])} y1="5" y2="13" />
          <line x1={along(interval[1])} x2={along(interval[1])} y1="5" y2="13" />
        </g>
      )}
      {typeof mark === "number" && <line className="po-mark" x1={along(mark)} x2={along(mark)} y1="1" y2="17" />}
    </svg>
  );
}

interface Row extends Measured {
  label: string;
  figure: ReactNode;
  isPressed?: boolean;
  onClick?(): void;
  children?: ReactNode;
}

/** One bar of a chart. With `onClick` it is a button. */
export function BarRow({ label, figure, isPressed, onClick, children, ...measured }: Row) {
  const content = (
    <>
      <span className="po-bar-label">{label}</span>
      <Bar {...measured} />
      <span className="po-bar-figure">{figure}</span>
      {children}
    </>
  );
  if (!onClick) return <div className="po-bar-row">{content}</div>;
  return (
    <button type="button" className="po-bar-row po-press" aria-pressed={isPressed} onClick={onClick}>
      {content}
    </button>
  );
}

export function CauseLabel({ cause, opening }: { cause: Cause; opening?: string }) {
  return (
    <span className="po-key" data-cause={cause.cause}>
      {opening} {cause.words} <b>{count(cause.count)}</b>
    </span>
  );
}

/** The misses, parted by cause. */
export function CauseBar({ causes }: { causes: Cause[] }) {
  const total = causes.reduce((sum, cause) => sum + cause.count, 0);
  let start = 0;
  return (
    <div className="po-causes">
      <svg width="100%" height="8" aria-hidden>
        {causes.map(({ cause, count }) => {
          start += count;
          return (
            <rect key={cause} data-cause={cause} x={along((start - count) / total)} width={along(count / total)} />
          );
        })}
      </svg>
      <div className="po-legend">
        <b>Why</b>
        {causes.map((cause) => (
          <CauseLabel key={cause.cause} cause={cause} />
        ))}
      </div>
    </div>
  );
}
