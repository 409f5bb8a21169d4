import { Button } from "@mui/material";
import { useContext } from "react";
import { useChoice } from "../app/choices";
import { GridControl } from "../app/context";
import { capitalized, count, percent, range } from "../app/format";
import type { Report, Slice } from "../app/report";
import { Bar, CauseLabel } from "../charts/bars";
import { Strip } from "../ui/Crops";
import { Run, Switch } from "../ui/controls";
import { Sentences, State } from "../ui/notices";

const OUTCOMES = ["all", "missed", "found"] as const;
type Outcome = (typeof OUTCOMES)[number];

interface Props {
  report: Report;
  slice: Slice;
  /** Set while the slider is away from the report's threshold, where only the plain rate is known. */
  slid: { size?: number; misses?: number } | null;
}

export function SliceCard({ report, slice, slid }: Props) {
  const grid = useContext(GridControl);
  const nameOf = (outcome: Outcome) => `${report.key} ${slice.rank} ${outcome}`;
  const outcome = OUTCOMES.find((own) => grid.shown === nameOf(own));
  const send = (event: string, own: Outcome) =>
    grid.show(nameOf(own), event, { key: report.key, rank: slice.rank, outcome: own });

  const misses = slid?.misses ?? slice.misses;
  const size = slid?.size ?? slice.size;
  const { cause } = slice;
  return (
    <article className="po-card po-slice" data-open={Boolean(outcome)} aria-label={slice.description}>
      <button
        type="button"
        className="po-press po-stack"
        aria-expanded={Boolean(outcome)}
        onClick={() => send("show_slice", outcome ?? "all")}
      >
        <span className="po-row">
          <span className="po-title po-grow">{capitalized(slice.description)}</span>
          <State is={slice.state} />
        </span>
        <Strip crops={slice.crops} />
        <span className="po-rate">
          <strong>{percent(misses / size)}</strong>
          <Bar share={misses / size} interval={slid ? null : slice.interval} mark={slid ? null : slice.expected_rate} />
          <span className="po-row po-wrap po-quiet">
            <span className="po-grow">
              {count(misses)} of {count(size)} {report.words.bad}
              {!slid && `, likely ${range(slice.interval)}; ${percent(slice.expected_rate)} expected`}
            </span>
            {cause && !slid && <CauseLabel cause={cause} opening="Why:" />}
          </span>
        </span>
        {slice.doubts.map((doubt) => (
          <span key={doubt} className="po-doubt">
            {doubt}
          </span>
        ))}
      </button>
      {outcome && (
        <div className="po-stack po-opened">
          {!slid && (
            <Switch<Outcome>
              label="Show in the grid"
              value={outcome}
              onChange={(own) => send("show_slice", own)}
              options={[
                ["all", `All ${count(slice.size)}`],
                ["missed", `${capitalized(report.words.bad)} ${count(slice.misses)}`],
                ["found", `${capitalized(report.words.good)} ${count(slice.size - slice.misses)}`],
              ]}
            />
          )}
          <Sentences of={slice.sentences} />
          <div className="po-row po-wrap">
            <NextSteps report={report} slice={slice} />
            <Button size="small" variant="outlined" color="secondary" onClick={() => send("save_slice", outcome)}>
              Save as a view
            </Button>
          </div>
        </div>
      )}
    </article>
  );
}

function NextSteps({ report, slice }: { report: Report; slice: Slice }) {
  const [, setPage] = useChoice("page", "findings");
  const [, setRank] = useChoice(`review of ${report.key}`, 0);
  function review() {
    setRank(slice.rank);
    setPage("review");
  }
  return (
    <>
      {slice.is_reviewable && (
        <Button size="small" variant="contained" onClick={review}>
          Confirm by review
        </Button>
      )}
      {slice.discovered && (
        <Run
          operator="make_dimension"
          label="Make it a dimension"
          params={{ ...report.who, ...slice.discovered }}
          variant="contained"
        />
      )}
      <MineButton report={report} slice={slice} />
    </>
  );
}

export function MineButton({ report, slice }: { report: Report; slice: Slice }) {
  const which = slice.discovered?.phrase ?? String(slice.rank);
  return <Run operator="mine" label="Mine examples" params={{ which, key: report.key }} color="secondary" />;
}
