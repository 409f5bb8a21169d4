import { useContext } from "react";
import { useAnswer } from "../app/answers";
import { useChoice } from "../app/choices";
import { GridControl } from "../app/context";
import { capitalized, count, type Interval, percent, points } from "../app/format";
import type { Stored } from "../app/report";
import { BarRow } from "../charts/bars";
import { Strip } from "../ui/Crops";
import { dated, Run, Select, Switch } from "../ui/controls";
import { Empty, OnDemand, OutOfDate, Replaced, Sentences, State } from "../ui/notices";
import type { Crop } from "../ui/tiles";

const OUTCOMES = ["newly missed", "newly found", "missed by both"];

export interface Change {
  state: string;
  description: string;
  size: number;
  before: number;
  after: number;
  /** Of the change. */
  interval: Interval;
}

interface Comparison {
  comparisons: Stored[];
  key: string;
  before: string;
  after: string;
  noun: string;
  false_positives: { images: number; before: number; after: number } | null;
  /** Everyone first. */
  slices: (Change & { main_change: string })[];
  staleness: string;
  again: object;
  method: string[];
}

interface People {
  counts: Record<string, number>;
  crops: Crop[];
}

export function Compare() {
  const [key, choose] = useChoice<string | null>("comparison", null);
  return (
    <Replaced from={useAnswer<Comparison | null>("comparison", { key })}>
      {(comparison) =>
        comparison ? (
          <>
            <div className="po-row">
              <Select
                label="Comparison"
                value={comparison.key}
                options={dated(comparison.comparisons)}
                onChange={choose}
              />
              <Run operator="compare_detectors" label="New" color="secondary" />
            </div>
            <OutOfDate text={comparison.staleness} operator="compare_detectors" params={comparison.again} />
            <Changes comparison={comparison} />
          </>
        ) : (
          <Empty
            title="Whom does the new detector lose?"
            actions={[
              { operator: "compare_detectors", label: "Compare detectors" },
              { operator: "import_predictions", label: "Import predictions" },
            ]}
          >
            <p>
              No comparison yet. Put two detectors' predictions in two fields, then compare them on the same people.
            </p>
          </Empty>
        )
      }
    </Replaced>
  );
}

function Changes({ comparison }: { comparison: Comparison }) {
  const people = useAnswer<People[]>("changed_people", { key: comparison.key }).answer;
  const { slices, false_positives: falsePositives } = comparison;
  const anImage = (total: number) => (total / (falsePositives?.images ?? 1)).toFixed(2);
  const [overall] = slices;
  return (
    <>
      {overall && (
        <section className="po-card" aria-label="Everyone">
          <div className="po-figure">
            <strong data-tone={overall.after > overall.before ? "bad" : "good"}>
              <span className="po-before">{percent(overall.before)} → </span>
              {percent(overall.after)}
            </strong>
            <span>
              <b>of {comparison.noun} missed</b>
              {falsePositives && (
                <span className="po-quiet">
                  {anImage(falsePositives.before)} → {anImage(falsePositives.after)} false positives an image
                </span>
              )}
            </span>
          </div>
        </section>
      )}
      {slices.map((slice, position) => (
        <ChangeCard
          key={`${slice.state} ${slice.description}`}
          comparison={comparison}
          position={position}
          people={people?.[position]}
        />
      ))}
      {slices.length === 1 && <h3>No kind of {comparison.noun} changed more than everyone did.</h3>}
      <div className="po-row">
        <Run operator="check" label="Check requirements" color="secondary" />
      </div>
      <OnDemand title="Method and caveats">
        <Sentences of={comparison.method} />
      </OnDemand>
    </>
  );
}

function ChangeCard({ comparison, position, people }: { comparison: Comparison; position: number; people?: People }) {
  const grid = useContext(GridControl);
  const slice = comparison.slices[position];
  if (!slice) return null;
  const nameOf = (outcome: string) => `${comparison.key} ${position} ${outcome}`;
  const outcome = OUTCOMES.find((own) => grid.shown === nameOf(own));
  const show = (own: string) => grid.show(nameOf(own), "show_change", { key: comparison.key, position, outcome: own });
  const withCount = (own: string) => `${capitalized(own)} ${people ? count(people.counts[own] ?? 0) : ""}`;
  return (
    <article className="po-card po-slice" data-open={Boolean(outcome)} aria-label={slice.description}>
      <button
        type="button"
        className="po-press po-stack"
        aria-expanded={Boolean(outcome)}
        onClick={() => show(slice.main_change)}
      >
        <span className="po-row">
          <span className="po-title po-grow">{capitalized(slice.description)}</span>
          {position > 0 && <State is={slice.state} />}
        </span>
        {people && people.crops.length > 0 && <span className="po-quiet">{capitalized(slice.main_change)}:</span>}
        {people && <Strip crops={people.crops} />}
        <BeforeAndAfter change={slice} names={[comparison.before, comparison.after]} />
      </button>
      {outcome && (
        <div className="po-stack po-opened">
          <Switch
            label="Show in the grid"
            value={outcome}
            onChange={show}
            options={OUTCOMES.map((own) => [own, withCount(own)])}
          />
        </div>
      )}
    </article>
  );
}

export function BeforeAndAfter({ change, names }: { change: Omit<Change, "state">; names: [string, string] }) {
  const { before, after, interval, size } = change;
  return (
    <span className="po-pair">
      <BarRow label={names[0]} share={before} tone="plain" figure={`${percent(before)} missed`} />
      <BarRow
        label={names[1]}
        share={after}
        tone={after > before ? "bad" : "good"}
        figure={`${percent(after)} missed`}
      />
      <span className="po-quiet">
        {points(after - before)} points among {count(size)}, likely {points(interval[0])} to {points(interval[1])}
      </span>
    </span>
  );
}
