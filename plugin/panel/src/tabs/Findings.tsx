import { Slider } from "@mui/material";
import { useContext, useState } from "react";
import { useAnswer } from "../app/answers";
import { GridControl } from "../app/context";
import { count, percent, range, short } from "../app/format";
import type { Report } from "../app/report";
import { BarRow, CauseBar } from "../charts/bars";
import { Run } from "../ui/controls";
import { OnDemand, Sentences } from "../ui/notices";
import { SliceCard } from "./SliceCard";
import { type Timeline, Timelines } from "./Timelines";

/** At each threshold. */
interface Curves {
  thresholds: number[];
  misses: number[];
  slices: { size: number; misses: number[] }[];
  false_positives: number[];
  images: number;
}

export function Findings({ report }: { report: Report }) {
  const sweep = useAnswer<{ curves: Curves | null; timelines: Timeline[] }>("sweep", { key: report.key });
  const curves = sweep.answer?.curves ?? null;
  const [slidTo, setSlidTo] = useState(report.confidence);
  // The place on the curves, or −1 at the report's own threshold.
  const step = curves && slidTo !== report.confidence ? curves.thresholds.indexOf(slidTo) : -1;
  const threshold = step < 0 ? report.confidence : slidTo;

  return (
    <>
      <section className="po-card po-headline" aria-label="Everyone">
        <Headline report={report} curves={curves} step={step} />
        {report.is_of_misses && sweep.answer?.curves !== null && !sweep.problem && (
          <Threshold report={report} curves={curves} value={threshold} onChange={setSlidTo} />
        )}
        {step < 0 && report.causes.length > 0 && <CauseBar causes={report.causes} />}
        {step >= 0 && (
          <div className="po-row po-causes">
            <span className="po-quiet po-grow">The slices were found and tested at {short(report.confidence)}.</span>
            <Run
              operator="find_weaknesses"
              label={`Search at ${short(threshold)}`}
              params={{ ...report.again, fppi: undefined, confidence: threshold }}
            />
          </div>
        )}
      </section>

      <div className="po-row po-wrap">
        <h3 className="po-grow">{report.verdict}</h3>
        {report.slices.length > 0 && step < 0 && (
          <span className="po-legend">
            <span className="po-key po-key-interval">95% interval</span>
            <span className="po-key po-key-mark">expected</span>
          </span>
        )}
      </div>
      {report.slices.map((slice, position) => (
        <SliceCard
          key={slice.rank}
          report={report}
          slice={slice}
          slid={
            step < 0 ? null : { size: curves?.slices[position]?.size, misses: curves?.slices[position]?.misses[step] }
          }
        />
      ))}
      {report.tracks && <Timelines report={report} timelines={sweep.answer?.timelines ?? []} threshold={threshold} />}

      <Breakdown report={report} />
      <OnDemand title="Method and caveats">
        <Sentences of={report.method} />
      </OnDemand>
    </>
  );
}

function Headline({ report, curves, step }: { report: Report; curves: Curves | null; step: number }) {
  const grid = useContext(GridControl);
  const misses = curves?.misses[step] ?? report.misses;
  const falsePositives = curves?.false_positives[step];
  const anImage =
    curves && falsePositives !== undefined ? falsePositives / curves.images : report.false_positives_an_image;
  const name = `${report.key} everyone`;
  return (
    <button
      type="button"
      className="po-figure po-press"
      disabled={step >= 0}
      aria-pressed={grid.shown === name}
      onClick={() => grid.show(name, "show_slice", { key: report.key, rank: 0, outcome: "missed" })}
    >
      <strong>{percent(misses / report.size)}</strong>
      <span>
        <b>
          of {report.counted} {report.words.bad}
        </b>
        <span className="po-quiet">
          {count(misses)} of {count(report.size)}
          {step < 0 && `, likely ${range(report.interval)}`}
        </span>
        {anImage !== null && <span className="po-quiet">{anImage.toFixed(2)} false positives an image</span>}
      </span>
    </button>
  );
}

interface Sliding {
  report: Report;
  /** `null` while they load. */
  curves: Curves | null;
  value: number;
  onChange(threshold: number): void;
}

function Threshold({ report, curves, value, onChange }: Sliding) {
  const thresholds = curves?.thresholds ?? [value];
  const last = Math.max(thresholds.length - 1, 1);
  const mostFalse = Math.max(curves?.false_positives[0] ?? 0, 1);
  const line = (shares: number[] = []) => shares.map((share, step) => `${step / last},${1 - share}`).join(" ");
  return (
    <div className="po-threshold">
      <div className="po-row">
        <span className="po-grow">
          Threshold <b>{short(value)}</b>
        </span>
        <span className="po-key">misses</span>
        <span className="po-key po-key-false">false positives</span>
      </div>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden>
        <polyline className="po-false" points={line(curves?.false_positives.map((own) => own / mostFalse))} />
        <polyline points={line(curves?.misses.map((own) => own / report.size))} />
      </svg>
      <Slider
        size="small"
        aria-label="Threshold"
        getAriaValueText={() => short(value)}
        disabled={!curves}
        track={false}
        max={last}
        marks={[{ value: thresholds.indexOf(report.confidence) }]}
        value={thresholds.indexOf(value)}
        onChange={(_, step) => onChange(thresholds[step as number] ?? value)}
      />
    </div>
  );
}

function Breakdown({ report }: { report: Report }) {
  if (!report.breakdown.length) return null;
  return (
    <OnDemand title="Plain rates, not tested against chance">
      {report.breakdown.map(([name, groups]) => (
        <div key={name}>
          <h4>By {name}</h4>
          {groups.map(({ label, size, misses }) => (
            <BarRow
              key={label}
              label={label}
              share={misses / size}
              figure={`${percent(misses / size)} of ${count(size)}`}
            />
          ))}
        </div>
      ))}
    </OnDemand>
  );
}
