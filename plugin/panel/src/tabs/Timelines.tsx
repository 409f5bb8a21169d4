import { Button } from "@mui/material";
import { useContext, useState } from "react";
import { GridControl } from "../app/context";
import { along, count } from "../app/format";
import type { Report } from "../app/report";
import { Strip } from "../ui/Crops";
import type { Crop } from "../ui/tiles";

const SHOWN_AT_FIRST = 8;

export interface Timeline {
  row: number;
  name: string;
  frames: number[];
  /** For each frame, the score of the prediction that finds it. */
  scores: (number | null)[];
  crop: Crop;
}

interface Stretch {
  start: number;
  end: number;
  isFound: boolean;
}

/** A frame lasts the track's usual step, so frames without a label are left blank. */
function stretchesOf(frames: number[], found: boolean[]): Stretch[] {
  const steps = frames.slice(1).map((frame, index) => frame - (frames[index] ?? frame));
  const step = steps.toSorted((one, other) => one - other)[Math.floor((steps.length - 1) / 2)] || 1;
  const stretches: Stretch[] = [];
  for (const [index, frame] of frames.entries()) {
    const isFound = Boolean(found[index]);
    const last = stretches.at(-1);
    if (last && last.isFound === isFound && frame <= last.end) last.end = frame + step;
    else stretches.push({ start: frame, end: frame + step, isFound });
  }
  return stretches;
}

export function Timelines({
  report,
  timelines,
  threshold,
}: {
  report: Report;
  timelines: Timeline[];
  threshold: number;
}) {
  const [isExpanded, setIsExpanded] = useState(false);
  return (
    <section className="po-card" aria-label="Tracks">
      <div className="po-row po-wrap">
        <h3 className="po-grow">The tracks that are missed longest</h3>
        <span className="po-key">missed</span>
        <span className="po-key po-key-false">found</span>
      </div>
      <p className="po-quiet">{report.tracks}</p>
      <div>
        {timelines.slice(0, isExpanded ? undefined : SHOWN_AT_FIRST).map((timeline) => (
          <Track key={timeline.row} reportKey={report.key} timeline={timeline} threshold={threshold} />
        ))}
      </div>
      {timelines.length > SHOWN_AT_FIRST && !isExpanded && (
        <Button size="small" color="secondary" onClick={() => setIsExpanded(true)}>
          Show {timelines.length - SHOWN_AT_FIRST} more
        </Button>
      )}
    </section>
  );
}

function Track({ reportKey, timeline, threshold }: { reportKey: string; timeline: Timeline; threshold: number }) {
  const grid = useContext(GridControl);
  const name = `${reportKey} track ${timeline.row}`;
  const found = timeline.scores.map((score) => score !== null && score >= threshold);
  const stretches = stretchesOf(timeline.frames, found);
  const first = stretches[0]?.start ?? 0;
  const length = (stretches.at(-1)?.end ?? 1) - first;
  return (
    <button
      type="button"
      className="po-press po-timeline"
      aria-pressed={grid.shown === name}
      onClick={() => grid.show(name, "show_track", { key: reportKey, row: timeline.row })}
    >
      <Strip crops={[timeline.crop]} isLow />
      <span className="po-row po-wrap">
        <span className="po-grow">{timeline.name}</span>{" "}
        <span className="po-quiet">
          missed in {count(found.filter((isFound) => !isFound).length)} of {count(found.length)} frames
        </span>
      </span>
      <svg width="100%" height="12" aria-hidden>
        {stretches.map(({ start, end, isFound }) => (
          <rect
            key={start}
            data-found={isFound}
            x={along((start - first) / length)}
            width={along((end - start) / length)}
          />
        ))}
      </svg>
    </button>
  );
}
